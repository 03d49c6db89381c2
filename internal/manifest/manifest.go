// Package manifest reads benchmarks from files, and holds them to the schema that the API server would.
package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"pgmbench.io/pgmbench/api/v1alpha1"
)

// Limits of size. A cluster takes 1.5 MiB a resource, and the largest saved benchmark with its runs has about 100 MiB.
const (
	MaxManifestBytes = 4 << 20
	MaxSavedBytes    = 256 << 20
)

// Read gives the valid benchmarks of a YAML or JSON stream, with their defaults and without any status.
// It passes over documents of other groups, such as the claims that a benchmark uses.
func Read(r io.Reader) ([]*v1alpha1.PGMBenchmark, error) {
	var all []*v1alpha1.PGMBenchmark
	err := each(r, MaxManifestBytes, func(object *unstructured.Unstructured) error {
		kind := object.GroupVersionKind()
		if kind == v1alpha1.RunKind || kind.Group != v1alpha1.GroupVersion.Group && !strings.EqualFold(kind.Kind, v1alpha1.BenchmarkKind.Kind) {
			return nil
		}
		delete(object.Object, "status")
		benchmark, err := admit(object)
		if err != nil {
			return err
		}
		for _, other := range all {
			if other.Name == benchmark.Name && other.Namespace == benchmark.Namespace {
				return fmt.Errorf("two benchmarks are named %q", other.Name)
			}
		}
		all = append(all, benchmark)
		return nil
	})
	if err == nil && len(all) == 0 {
		err = errNoBenchmark
	}
	return all, err
}

var errNoBenchmark = errors.New("there is no PGMBenchmark in it")

// ReadSaved gives the benchmarks and runs, with their status, that pgm run or kubectl get wrote.
func ReadSaved(r io.Reader) (benchmarks []*v1alpha1.PGMBenchmark, runs []v1alpha1.PGMRun, err error) {
	err = each(r, MaxSavedBytes, func(object *unstructured.Unstructured) error {
		switch object.GroupVersionKind() {
		case v1alpha1.BenchmarkKind:
			benchmark, err := admit(object)
			benchmarks = append(benchmarks, benchmark)
			return err
		case v1alpha1.RunKind:
			runs = append(runs, v1alpha1.PGMRun{})
			return runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &runs[len(runs)-1])
		}
		return nil
	})
	if err == nil && len(benchmarks) == 0 {
		err = errNoBenchmark
	}
	return benchmarks, runs, err
}

// each visits every document, and every item of a list.
func each(r io.Reader, limit int, visit func(*unstructured.Unstructured) error) error {
	text, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil {
		return err
	}
	if len(text) > limit {
		return fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	}
	documents := yaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visitDocument(document, visit)
		}
		if err != nil && number > 1 {
			return fmt.Errorf("document %d: %w", number, err)
		} else if err != nil {
			return err
		}
	}
}

func visitDocument(text []byte, visit func(*unstructured.Unstructured) error) error {
	content, err := decode(text)
	if content == nil {
		return err
	}
	switch object := (&unstructured.Unstructured{Object: content}); {
	case object.GetAPIVersion() == "" || object.GetKind() == "":
		return errors.New("apiVersion and kind must both be set")
	case object.IsList():
		return object.EachListItem(func(item runtime.Object) error { return visit(item.(*unstructured.Unstructured)) })
	default:
		return visit(object)
	}
}

// Package chart tests the Helm chart against the kustomize bases.
package chart

import (
	"errors"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"pgmbench.io/pgmbench/internal/testkit"
)

// objects gives what a program prints, by kind and name, without what only Helm or only kustomize needs.
func objects(t *testing.T, program string, arguments ...string) map[string]any {
	all := map[string]any{}
	documents := yaml.NewYAMLToJSONDecoder(strings.NewReader(testkit.Output(t, exec.Command(testkit.Tool(t, program), arguments...))))
	for {
		var o unstructured.Unstructured
		if err := documents.Decode(&o.Object); errors.Is(err, io.EOF) {
			return all
		} else if testkit.Check(t, err); o.Object != nil && o.GetKind() != "Namespace" {
			unstructured.RemoveNestedField(o.Object, "metadata", "annotations", "helm.sh/resource-policy")
			all[o.GetKind()+"/"+o.GetName()] = o.Object
		}
	}
}

func TestTheChartHasTheObjectsOfTheBases(t *testing.T) {
	const elsewhere = `images:
- {name: localhost/pgmbench, newName: example.com/a/pgmbench, newTag: x}
- {name: localhost/pgmbench-trainer, newName: example.com/a/pgmbench-trainer, newTag: x}
- {name: localhost/pgmbench-trainer-cuda, newName: example.com/a/pgmbench-trainer-cuda, newTag: x}`
	for _, c := range []struct{ base, overlay, flags string }{
		{"default", "", "--namespace pgmbench-system"},
		{"default", elsewhere, "--namespace pgmbench-system --set registry=example.com/a,tag=x"},
		{"single-namespace", "namespace: team", "--namespace team --set singleNamespace=true,crds=false"},
	} {
		want := objects(t, "kubernetes/bin/kubectl", "kustomize", testkit.Overlay(t, c.base, c.overlay))
		got := objects(t, "helm/bin/helm", append([]string{"template", testkit.Path("charts", "pgmbench")}, strings.Fields(c.flags)...)...)
		if difference := cmp.Diff(want, got); difference != "" || want["Deployment/pgmbench"] == nil {
			t.Errorf("with %s (-kustomize +helm):\n%s", c.flags, difference)
		}
	}
}

func TestTheChartPassesLintAndRefusesAMistypedValue(t *testing.T) {
	helm, chart := testkit.Tool(t, "helm/bin/helm"), testkit.Path("charts", "pgmbench")
	testkit.Output(t, exec.Command(helm, "lint", "--strict", chart))
	if said, err := exec.Command(helm, "template", chart, "--set", "regstry=a").CombinedOutput(); err == nil || !strings.Contains(string(said), "regstry") {
		t.Errorf("got %v: %.300s", err, said)
	}
}

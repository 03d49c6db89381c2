// Package specs makes benchmarks for tests from a line of YAML.
package specs

import (
	"fmt"
	"strings"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/manifest"
	"pgmbench.io/pgmbench/internal/testkit"
)

// Manifest wraps the fields of a spec, given in YAML's flow style.
func Manifest(name, spec string) string {
	return fmt.Sprintf("apiVersion: pgmbench.io/v1alpha1\nkind: PGMBenchmark\nmetadata: {name: %s}\nspec: {%s}\n", name, spec)
}

// Benchmark is a valid benchmark named b, with its defaults.
func Benchmark(t testkit.T, spec string) *v1alpha1.PGMBenchmark {
	t.Helper()
	return testkit.Must(manifest.Read(strings.NewReader(Manifest("b", spec))))(t)[0]
}

// Package v1alpha1 defines the PGMBenchmark and PGMRun resources.
//
// +kubebuilder:object:generate=true
// +groupName=pgmbench.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of both resources.
var GroupVersion = schema.GroupVersion{Group: "pgmbench.io", Version: "v1alpha1"}

// The kinds of this API.
var (
	BenchmarkKind = GroupVersion.WithKind("PGMBenchmark")
	RunKind       = GroupVersion.WithKind("PGMRun")
)

// Labels that the operator puts on runs, Jobs and pods.
const (
	BenchmarkLabel = "pgmbench.io/benchmark"
	RunLabel       = "pgmbench.io/run"
	ImportLabel    = "pgmbench.io/import" // in place of RunLabel, on what packs imported data
)

// Annotations of a benchmark that ask for runs to be trained again. The value is the time of the request, in RFC 3339.
const (
	RerunAnnotation       = "pgmbench.io/rerun"  // for all runs; imported data is also looked at again
	RerunAnnotationPrefix = "rerun.pgmbench.io/" // before the name of a model or a run
)

// AddToScheme registers both resources.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &PGMBenchmark{}, &PGMBenchmarkList{}, &PGMRun{}, &PGMRunList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

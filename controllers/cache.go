package controllers

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/controllers/jobs"
)

// cacheOptions keeps only our own Jobs and pods in memory.
func cacheOptions(namespace string) (cache.Options, error) {
	ours, err := labels.Parse(v1alpha1.BenchmarkLabel)
	options := cache.Options{
		DefaultTransform: trim,
		ByObject:         map[client.Object]cache.ByObject{&batchv1.Job{}: {Label: ours}, &corev1.Pod{}: {Label: ours}},
	}
	if namespace != "" {
		options.DefaultNamespaces = map[string]cache.Config{namespace: {}}
	}
	return options, err
}

// trim drops what no reconciler reads. That is safe because they write only patches.
func trim(object any) (any, error) {
	switch o := object.(type) {
	case *batchv1.Job:
		jobs.TrimJob(o)
	case *corev1.Pod:
		jobs.TrimPod(o)
	case *v1alpha1.PGMRun:
		if result := o.Status.Result; result != nil {
			result.Breakdowns, result.Curve = nil, nil
		}
	}
	return cache.TransformStripManagedFields()(object)
}

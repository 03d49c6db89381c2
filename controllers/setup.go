// Package controllers holds the reconcilers of PGMBenchmark and PGMRun. Each reads, decides in a pure function, acts,
// and writes status once.
package controllers

import (
	"context"
	"errors"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/controllers/jobs"
)

// Config holds the operator's own settings.
type Config struct {
	jobs.Platform
	jobs.Timing
	// Namespace, if set, is the only one that the operator watches.
	Namespace string
}

// NewManager makes a manager with both reconcilers. It sets the options' scheme, cache and client.
func NewManager(ctx context.Context, api *rest.Config, options ctrl.Options, config Config) (ctrl.Manager, error) {
	options.Scheme = runtime.NewScheme()
	err := errors.Join(corev1.AddToScheme(options.Scheme), batchv1.AddToScheme(options.Scheme), v1alpha1.AddToScheme(options.Scheme))
	if err != nil {
		return nil, err
	}
	if options.Cache, err = cacheOptions(config.Namespace); err != nil {
		return nil, err
	}
	// A pass must see what the last one wrote, or it could start a run twice or go past parallelism.
	options.Client.Cache = &client.CacheOptions{EnableReadYourWritesConsistency: new(true)}
	options.Controller.ReconciliationTimeout = 2 * time.Minute
	manager, err := ctrl.NewManager(api, options)
	if err != nil {
		return nil, err
	}
	core, err := coreclient.NewForConfigAndClient(api, manager.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	if config.AssignsUsers, err = isOpenShift(manager.GetRESTMapper()); err != nil {
		return nil, err
	}
	shared := reconciler{
		client: manager.GetClient(), events: manager.GetEventRecorder("pgmbench"), platform: config.Platform,
		driver: jobs.NewDriver(manager.GetClient(), core, config.Timing),
	}
	return manager, errors.Join(
		jobs.IndexPods(ctx, manager.GetFieldIndexer()),
		(&benchmarkReconciler{reconciler: shared}).setUp(ctx, manager),
		(&runReconciler{shared}).setUp(manager),
	)
}

func isOpenShift(kinds meta.RESTMapper) (bool, error) {
	_, err := kinds.RESTMapping(schema.GroupKind{Group: "security.openshift.io", Kind: "SecurityContextConstraints"})
	if meta.IsNoMatchError(err) {
		return false, nil
	}
	return err == nil, err
}

// enqueueLabelled queues, after a delay, the object that a label names, if the child also has the label needed.
// Going by name rather than by owner also wakes an object that waits for the children of its namesake to go.
func enqueueLabelled(name, needed string, delay time.Duration) handler.EventHandler {
	type queue = workqueue.TypedRateLimitingInterface[ctrl.Request]
	enqueue := func(q queue, children ...client.Object) {
		for _, child := range children {
			if labels := child.GetLabels(); labels[name] != "" && labels[needed] != "" {
				q.AddAfter(ctrl.Request{NamespacedName: client.ObjectKey{Namespace: child.GetNamespace(), Name: labels[name]}}, delay)
			}
		}
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { enqueue(q, e.Object) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) { enqueue(q, e.ObjectOld, e.ObjectNew) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { enqueue(q, e.Object) },
	}
}

// Command manager is the pgmbench operator.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"pgmbench.io/pgmbench/controllers"
	"pgmbench.io/pgmbench/internal/version"
)

func main() {
	// The heap is mostly the cache, which Go would by default let double between collections.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(40)
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run() error {
	var config controllers.Config
	config.Architecture = runtime.GOARCH // all three images are built together
	options := ctrl.Options{
		LeaderElectionID: "pgmbench", LeaderElectionReleaseOnCancel: true,
		Metrics: server.Options{SecureServing: true, FilterProvider: filters.WithAuthenticationAndAuthorization},
	}
	image := func(value *string, name, variable, repository, usage string) {
		flag.StringVar(value, name, cmp.Or(os.Getenv(variable), "localhost/"+repository+":"+version.Version), usage+" ($"+variable+")")
	}
	image(&config.ToolsImage, "tools-image", "TOOLS_IMAGE", "pgmbench", "the image that holds pgm: the operator's own")
	image(&config.CPUImage, "trainer-image", "TRAINER_IMAGE", "pgmbench-trainer", "the trainer for runs without a GPU")
	image(&config.GPUImage, "cuda-trainer-image", "CUDA_TRAINER_IMAGE", "pgmbench-trainer-cuda", "the trainer for runs with a GPU")
	flag.StringVar(&config.Namespace, "namespace", "", "watch only this namespace")
	flag.DurationVar(&config.ProbeInterval, "progress-interval", 15*time.Second, "the time between reads of a run's progress")
	flag.DurationVar(&config.NodeTimeout, "node-timeout", 5*time.Minute, "how long a node may be NotReady before its runs start elsewhere")
	flag.DurationVar(&config.ProgressTimeout, "progress-timeout", 30*time.Minute, "the least time without progress after which a pod is restarted")
	flag.BoolVar(&options.LeaderElection, "leader-elect", false, "work only while holding the lease")
	flag.StringVar(&options.LeaderElectionNamespace, "leader-election-namespace", "", "the lease's namespace, outside a pod")
	flag.StringVar(&options.Metrics.BindAddress, "metrics-bind-address", "0", "where to serve metrics over HTTPS, or 0 for nowhere")
	flag.StringVar(&options.HealthProbeBindAddress, "health-probe-bind-address", "0", "where to serve /healthz and /readyz, or 0 for nowhere")
	var logging zap.Options
	logging.BindFlags(flag.CommandLine)
	flag.Parse()
	ctrl.SetLogger(zap.New(zap.UseFlagOptions(&logging)))
	klog.SetLogger(ctrl.Log.WithName("client-go"))

	api, err := ctrl.GetConfig()
	if err != nil {
		return fmt.Errorf("cannot find a cluster: %w", err)
	}
	ctx := ctrl.SetupSignalHandler()
	manager, err := controllers.NewManager(ctx, api, options, config)
	if err != nil {
		return err
	}
	synced := func(request *http.Request) error {
		if !manager.GetCache().WaitForCacheSync(request.Context()) {
			return errors.New("the cache has not synced")
		}
		return nil
	}
	err = errors.Join(
		manager.AddHealthzCheck("ping", healthz.Ping),
		manager.AddReadyzCheck("cache", synced),
		metrics.Registry.Register(controllers.Metrics{Reader: manager.GetCache()}),
	)
	if err != nil {
		return err
	}
	ctrl.Log.Info("Starting pgmbench", "version", version.Version)
	return manager.Start(ctx)
}

package controllers

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"pgmbench.io/pgmbench/api/v1alpha1"
)

var (
	finishedRuns = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "pgmbench_finished_runs_total", Help: "Runs whose outcome this process has recorded.",
	}, []string{"phase", "reason"})

	runsGauge = prometheus.NewDesc("pgmbench_runs", "Runs that a benchmark asks for.",
		[]string{"namespace", "benchmark", "phase"}, nil)
	accuracyGauge = prometheus.NewDesc("pgmbench_accuracy_percent", "Mean accuracy of a cell of the results.",
		[]string{"namespace", "benchmark", "model", "regime", "split"}, nil)
)

// Metrics reads the benchmarks on each scrape, so a deleted one leaves no series behind.
type Metrics struct{ Reader client.Reader }

// Describe implements prometheus.Collector.
func (m Metrics) Describe(descriptions chan<- *prometheus.Desc) {
	finishedRuns.Describe(descriptions)
	descriptions <- runsGauge
	descriptions <- accuracyGauge
}

// Collect implements prometheus.Collector.
func (m Metrics) Collect(metrics chan<- prometheus.Metric) {
	finishedRuns.Collect(metrics)
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	var list v1alpha1.PGMBenchmarkList
	if err := m.Reader.List(ctx, &list); err != nil {
		metrics <- prometheus.NewInvalidMetric(runsGauge, err)
	}
	for _, b := range list.Items {
		gauge := func(d *prometheus.Desc, value float64, labels ...string) {
			metrics <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, append([]string{b.Namespace, b.Name}, labels...)...)
		}
		if runs := b.Status.Runs; runs != nil {
			gauge(runsGauge, float64(runs.Pending), string(v1alpha1.Pending))
			gauge(runsGauge, float64(runs.Running), string(v1alpha1.Running))
			gauge(runsGauge, float64(runs.Succeeded), string(v1alpha1.Succeeded))
			gauge(runsGauge, float64(runs.Failed), string(v1alpha1.Failed))
		}
		for _, cell := range b.Status.Results {
			if cell.Validation != nil && cell.Test != nil {
				gauge(accuracyGauge, cell.Validation.Mean, cell.Model, string(cell.Regime), "validation")
				gauge(accuracyGauge, cell.Test.Mean, cell.Model, string(cell.Regime), "test")
			}
		}
	}
}

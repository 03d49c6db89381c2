// Package crd embeds the benchmark's schema, so that pgm validates a manifest just as the API server does.
package crd

import _ "embed"

// Benchmark is the CustomResourceDefinition of PGMBenchmark.
//
//go:embed pgmbench.io_pgmbenchmarks.yaml
var Benchmark []byte

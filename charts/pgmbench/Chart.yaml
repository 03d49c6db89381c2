apiVersion: v2
name: pgmbench
description: A Kubernetes operator for the PGM abstract-reasoning benchmark
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.32.0-0"

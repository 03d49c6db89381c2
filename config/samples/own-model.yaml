# The model of examples/pytorch, with a sweep, beside a built-in baseline. See docs/own-model.md.
apiVersion: pgmbench.io/v1alpha1
kind: PGMBenchmark
metadata:
  name: own-model
spec:
  dataset:
    regimes: [Neutral]
    imageSize: 32
    train: 10000
    validation: 1000
    test: 2000
    generated: {maxRules: 1, distractors: false}
  models:
    - name: mine
      image: localhost/pgmbench-example:0.2.0
      parameters: {width: 64}
      sweep:
        learningRate: [1e-3, 3e-3]
    - name: cnn-mlp
      architecture: CNNMLP
      parameters: {channels: 16, hiddenWidth: 128}
  training: {maxEpochs: 2}
  pod:
    gpus: 0
    resources:
      requests: {cpu: 500m, memory: 512Mi}

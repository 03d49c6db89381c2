# A narrow WReN on small, simple puzzles: a few minutes on two cores, with no GPU.
apiVersion: pgmbench.io/v1alpha1
kind: PGMBenchmark
metadata:
  name: quickstart
spec:
  dataset:
    regimes: [Neutral, HeldOutShapeColor]
    imageSize: 32
    train: 60000
    validation: 2000
    test: 4000
    generated: {maxRules: 1, distractors: false}
  models:
    - name: wren
      architecture: WReN
      parameters:
        learningRate: 6e-4
        channels: 16
        embeddingWidth: 32
        relationWidth: 96
        hiddenWidth: 96
        dropout: 0
  training: {maxEpochs: 4}
  parallelism: 2
  pod:
    gpus: 0
    resources:
      requests: {cpu: 500m, memory: 512Mi}

# The paper in small, for two cores and no GPU: a narrow WReN on all eight regimes, and four other models on Neutral.
apiVersion: pgmbench.io/v1alpha1
kind: PGMBenchmark
metadata:
  name: study
spec:
  dataset:
    regimes:
      - Neutral
      - Interpolation
      - HeldOutAttributePairs
      - HeldOutTriplePairs
      - HeldOutTriples
      - HeldOutLineType
      - HeldOutShapeColor
      - Extrapolation
    imageSize: 32
    train: 60000
    validation: 2000
    test: 4000
    generated: {maxRules: 2, distractors: false}
  models:
    - name: wren
      architecture: WReN
      parameters: {learningRate: 6e-4, channels: 16, embeddingWidth: 32, relationWidth: 96, hiddenWidth: 96, dropout: 0}
    - name: wren-aux
      architecture: WReN
      parameters: {learningRate: 6e-4, channels: 16, embeddingWidth: 32, relationWidth: 96, hiddenWidth: 96, dropout: 0, beta: 10}
  training: {maxEpochs: 4}
  parallelism: 2
  pod:
    gpus: 0
    resources:
      requests: {cpu: 500m, memory: 512Mi}
---
apiVersion: pgmbench.io/v1alpha1
kind: PGMBenchmark
metadata:
  name: study-baselines
spec:
  dataset:
    regimes: [Neutral]
    imageSize: 32
    train: 60000
    validation: 2000
    test: 4000
    generated: {maxRules: 2, distractors: false}
  models:
    - name: lstm
      architecture: LSTM
      parameters: {learningRate: 6e-4, batchSize: 32, channels: 16, dropout: 0}
    - name: cnn-mlp
      architecture: CNNMLP
      parameters: {learningRate: 6e-4, batchSize: 32, hiddenWidth: 256, dropout: 0}
    - name: blind-resnet
      architecture: BlindResNet
      parameters: {learningRate: 6e-4, batchSize: 128, channels: 4}
    - name: wide-scl
      architecture: WideSCL
      parameters: {learningRate: 2e-3, batchSize: 32, channels: 8, hiddenWidth: 64, weightDecay: 0}
  training: {maxEpochs: 4}
  parallelism: 1
  pod:
    gpus: 0
    resources:
      requests: {cpu: 500m, memory: 512Mi}

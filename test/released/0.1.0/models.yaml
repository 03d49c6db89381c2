{apiVersion: pgmbench.io/v1alpha1, kind: PGMBenchmark, metadata: {name: models}, spec: {pod: {gpus: 0, resources: {requests: {cpu: 100m, memory: 64Mi}}}, dataset: {regimes: [Neutral], imageSize: 32, train: 64, validation: 40, test: 60}, training: {maxEpochs: 2}, models: [{name: wren, architecture: WReN, parameters: {channels: 2, batchSize: 16, beta: 1, embeddingWidth: 8, relationWidth: 8, hiddenWidth: 8}}, {name: scl, architecture: SCL, parameters: {channels: 2, batchSize: 16, beta: 1, hiddenWidth: 8}},
  {name: mlrn, architecture: MLRN, parameters: {channels: 2, batchSize: 16, beta: 1, embeddingWidth: 8, relationWidth: 8, hiddenWidth: 8, warmupEpochs: 0, learningRate: 0.05}},
  {name: lstm, architecture: LSTM, parameters: {channels: 2, batchSize: 16, beta: 1, hiddenWidth: 8}},
  {name: cnn-mlp, architecture: CNNMLP, parameters: {channels: 2, batchSize: 16, beta: 1, hiddenWidth: 8}},
  {name: resnet-50, architecture: ResNet50, parameters: {channels: 1}},
  {name: blind-resnet, architecture: BlindResNet, parameters: {channels: 1}},
  {name: wild-resnet, architecture: WildResNet, parameters: {channels: 1}}]}}

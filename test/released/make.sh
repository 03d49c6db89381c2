#!/usr/bin/env bash
# Makes the fixtures of a release with that release's own programs: make.sh BIN OUT, with its operator in kubectl's
# cluster. They are made once, and never again: their worth is that later code did not write them.
set -euo pipefail
PATH=$(realpath "$1"):$PATH
mkdir "$2"
cd "$2"

manifest() { echo "{apiVersion: pgmbench.io/v1alpha1, kind: PGMBenchmark, metadata: {name: $1}, spec: {$2}}"; }
on_cpu='pod: {gpus: 0, resources: {requests: {cpu: 100m, memory: 64Mi}}}'
tiny="$on_cpu, dataset: {regimes: [Neutral], imageSize: 32, train: 64, validation: 40, test: 60}"
narrow='channels: 2, batchSize: 16, beta: 1'
wren="{name: wren, architecture: WReN, parameters: {$narrow, embeddingWidth: 8, relationWidth: 8, hiddenWidth: 8}}"
scl="{name: scl, architecture: SCL, parameters: {$narrow, hiddenWidth: 8}}"
own="{name: own, image: own, command: [sh, own.sh]}"

# A results folder, with the weights of each model.
manifest models "$tiny, training: {maxEpochs: 2}, models: [$wren, $scl,
  {name: mlrn, architecture: MLRN, parameters: {$narrow, embeddingWidth: 8, relationWidth: 8, hiddenWidth: 8, warmupEpochs: 0, learningRate: 0.05}},
  {name: lstm, architecture: LSTM, parameters: {$narrow, hiddenWidth: 8}},
  {name: cnn-mlp, architecture: CNNMLP, parameters: {$narrow, hiddenWidth: 8}},
  {name: resnet-50, architecture: ResNet50, parameters: {channels: 1}},
  {name: blind-resnet, architecture: BlindResNet, parameters: {channels: 1}},
  {name: wild-resnet, architecture: WildResNet, parameters: {channels: 1}}]" >models.yaml
pgm run -f models.yaml --out out
mkdir scores
for run in out/default/models/*; do
  pgm-trainer evaluate --threads 1 --weights "$run/weights.safetensors" >"scores/${run##*/}.json"
done

# A pack, and results on it.
for split in train validation test; do pgm generate --split $split --count 6 --image-size 32 --format npz --out files; done
pgm import files --image-size 32 --out packed
cat >own.sh <<'END'
echo '{"validation": [0, 1, 2, 3, 4, 5], "test": [7, 6, 5, 4, 3, 2]}' | "$PGM_BIN" task report
END
manifest imported "$on_cpu, training: {maxEpochs: 1}, seeds: [1, 2], models: [$wren, $own],
  dataset: {regimes: [Neutral], imageSize: 32, imported: {claimName: packed}}" >imported.yaml
pgm run -f imported.yaml --out out --claim packed=packed --run-commands

# A checkpoint, and the result of the same run left alone.
manifest interrupted "${tiny/train: 64/train: 3200}, training: {maxEpochs: 3}, models: [$wren]" >interrupted.yaml
pgm run -f interrupted.yaml -o json >uninterrupted.json
pgm run -f interrupted.yaml --out out &
until grep -qs 'finished an epoch' out/logs/interrupted-*; do sleep 0.01; done
kill $!
wait $! || true

# Resources with their status.
manifest resources "$tiny, training: {maxEpochs: 2}, seeds: [1, 2], models: [$wren, $scl]" | kubectl apply -f -
kubectl wait pgmbenchmark/resources --for=condition=Ready --timeout=3m
kubectl get pgmbenchmarks,pgmruns -o json >resources.json
rm -r out/logs

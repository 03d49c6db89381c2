# The paper's WReN table: eight regimes, without and with the auxiliary loss. 16 runs of a GPU each, at full size.
apiVersion: pgmbench.io/v1alpha1
kind: PGMBenchmark
metadata:
  name: paper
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
    # imported: {claimName: pgm-official, path: archives} # the official files, in place of generated puzzles
  models:
    - name: wren
      architecture: WReN
    - name: wren-aux
      architecture: WReN
      parameters: {beta: 10}
  # storage: {claimName: pgm-artifacts} # keeps weights, and lets a preempted run go on where it was

package train

import (
	"pgmbench.io/pgmbench/trainer-image/nn"
	"pgmbench.io/pgmbench/trainer-image/optim"
	"pgmbench.io/pgmbench/trainer-image/torch"
)

// eagerSteps lets the GPU's libraries choose their kernels and workspaces, which they cannot do during a capture.
const eagerSteps = 3

// learner takes training steps.
type learner struct {
	*network
	optimiser *optim.Optimiser
	// lossSum adds up the epoch's answer loss on the device, so that a step never waits for it.
	lossSum torch.Tensor

	// On a GPU, the whole step is one graph that reads its batch from input.
	useGraph bool
	taken    int
	input    torch.Tensor
	replay   func()
}

func newLearner(n *network, stepsPerEpoch int, useGraph bool) *learner {
	p := n.parameters
	l := &learner{network: n, lossSum: torch.Full(0), useGraph: useGraph}
	l.optimiser = optim.New(n.Rule, optim.Settings{
		Rate: p["learningRate"], WeightDecay: p["weightDecay"],
		WarmupSteps: p["warmupEpochs"] * float64(stepsPerEpoch), ClipNorm: p["clipNorm"],
	}, n.Parameters)
	if useGraph {
		l.input = torch.FromBytes(make([]byte, n.batchSize()*n.layout.RecordBytes()))
	}
	return l
}

// step trains on a full batch. The seed decides the dropout, so a checkpoint needs no state of a random generator.
func (l *learner) step(records []byte, seed uint64) {
	l.Training = true
	torch.Scope(func() {
		batch := torch.FromBytes(records)
		if l.taken++; !l.useGraph || l.taken <= eagerSteps {
			torch.Seed(seed)
			l.update(batch)
			return
		}
		l.input.Assign(batch)
		if l.replay == nil {
			l.replay = torch.Capture(func() { l.update(l.input) })
		}
		torch.Seed(seed)
		l.replay()
	})
}

func (l *learner) update(records torch.Tensor) {
	loss := l.loss(records, func(answerLoss torch.Tensor) { l.lossSum.AddInPlace(answerLoss) })
	l.optimiser.Step(torch.Gradients(loss, nn.Tensors(l.Parameters)))
}

// meanLoss waits for the steps so far, and returns their mean answer loss.
func (l *learner) meanLoss(steps int) float64 {
	return float64(l.lossSum.Floats()[0]) / float64(max(steps, 1))
}

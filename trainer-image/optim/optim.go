// Package optim holds the optimisers. Their state stays on the device, so that a step never waits for it.
package optim

import (
	"pgmbench.io/pgmbench/trainer-image/nn"
	"pgmbench.io/pgmbench/trainer-image/torch"
)

// The decay of both moments, as in the paper.
const (
	beta1 = 0.9
	beta2 = 0.999
)

// Settings are an optimiser's parameters.
type Settings struct {
	Rate, WeightDecay float64
	// WarmupSteps and ClipNorm are LAMB's.
	WarmupSteps, ClipNorm float64
}

// Rule updates the weights from their gradients.
type Rule func(o *Optimiser, gradients []torch.Tensor)

// Optimiser holds the moments of a model's parameters.
type Optimiser struct {
	Settings
	rule Rule
	// weights are views of the parameters in their order in memory, which fused kernels need.
	weights, means, squares []torch.Tensor
	steps                   torch.Tensor
	state                   []nn.Named
}

// New starts an optimiser.
func New(rule Rule, settings Settings, parameters []nn.Named) *Optimiser {
	o := &Optimiser{Settings: settings, rule: rule, steps: torch.Full(0)}
	o.state = []nn.Named{{Name: "steps", Tensor: o.steps}}
	for _, p := range parameters {
		weights := inMemoryOrder(p.Detach())
		mean, square := torch.Full(0, weights.Shape()...), torch.Full(0, weights.Shape()...)
		o.weights, o.means, o.squares = append(o.weights, weights), append(o.means, mean), append(o.squares, square)
		o.state = append(o.state, nn.Named{Name: "mean." + p.Name, Tensor: mean}, nn.Named{Name: "square." + p.Name, Tensor: square})
	}
	return o
}

// inMemoryOrder moves a kernel's channels last. For a parameter that copies nothing.
func inMemoryOrder(t torch.Tensor) torch.Tensor {
	if len(t.Shape()) == 4 {
		t = t.Permute(0, 2, 3, 1)
	}
	return t.Contiguous()
}

// State is what a checkpoint must hold.
func (o *Optimiser) State() []nn.Named { return o.state }

// Step updates the parameters. The gradients are in their order.
func (o *Optimiser) Step(gradients []torch.Tensor) {
	ordered := make([]torch.Tensor, len(gradients))
	for i, gradient := range gradients {
		ordered[i] = inMemoryOrder(gradient)
	}
	o.steps.Assign(o.steps.Plus(1))
	o.rule(o, ordered)
}

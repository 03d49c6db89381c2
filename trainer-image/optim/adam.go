package optim

import (
	"slices"

	"pgmbench.io/pgmbench/trainer-image/torch"
)

// Adam is Kingma and Ba's rule. Its weight decay is an L2 penalty on all parameters.
func Adam(o *Optimiser, gradients []torch.Tensor) {
	const epsilon = 1e-8
	steps := slices.Repeat([]torch.Tensor{o.steps}, len(gradients))
	torch.AdamStep(o.weights, gradients, o.means, o.squares, steps, o.Rate, beta1, beta2, o.WeightDecay, epsilon)
}

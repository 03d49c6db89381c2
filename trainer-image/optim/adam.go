package optim

import (
	"slices"

	"pgmbench.io/pgmbench/trainer-image/torch"
)

const adamEpsilon = 1e-8

// Adam is Kingma and Ba's rule. Its weight decay is an L2 penalty on all parameters.
func Adam(o *Optimiser, gradients []torch.Tensor) {
	torch.AdamStep(o.weights, gradients, o.means, o.squares, o.stepsOfEach(), o.Rate, beta1, beta2, o.WeightDecay, adamEpsilon)
}

// AdamW is Loshchilov and Hutter's rule. Its weight decay shrinks all parameters directly, whatever their gradients.
func AdamW(o *Optimiser, gradients []torch.Tensor) {
	torch.AdamWStep(o.weights, gradients, o.means, o.squares, o.stepsOfEach(), o.Rate, beta1, beta2, o.WeightDecay, adamEpsilon)
}

// stepsOfEach is in Float32, which the fused kernels need in any session.
func (o *Optimiser) stepsOfEach() []torch.Tensor {
	return slices.Repeat([]torch.Tensor{o.steps.To(torch.Float32)}, len(o.weights))
}

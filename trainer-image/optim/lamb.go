package optim

import (
	"math"

	"pgmbench.io/pgmbench/trainer-image/torch"
)

// LAMB is You et al.'s rule: Adam's direction, scaled for each tensor to the length of its weights.
// The gradient is clipped first, the rate rises linearly during the warm-up, and biases do not decay.
func LAMB(o *Optimiser, gradients []torch.Tensor) {
	const epsilon = 1e-6
	norms := make([]torch.Tensor, len(gradients))
	for i, gradient := range gradients {
		norms[i] = gradient.Norm()
	}
	clip := torch.Stack(0, norms...).Norm().Plus(epsilon).Pow(-1).Times(o.ClipNorm).AtMost(1)
	rate := o.steps.Times(1 / max(o.WarmupSteps, 1)).AtMost(1).Times(o.Rate)
	unbias := func(beta float64) torch.Tensor { return o.steps.Times(math.Log(beta)).Exp().SubtractedFrom(1) }
	meanBias, squareBias, one := unbias(beta1), unbias(beta2), torch.Full(1)

	for i, weights := range o.weights {
		torch.Scope(func() {
			gradient := gradients[i].Mul(clip)
			mean := o.means[i].LerpInPlace(gradient, 1-beta1).Div(meanBias)
			square := o.squares[i].LerpInPlace(gradient.Pow(2), 1-beta2).Div(squareBias)
			direction := mean.Div(square.Pow(0.5).Plus(epsilon))
			if len(weights.Shape()) > 1 {
				direction = direction.AddInPlace(weights.Times(o.WeightDecay))
			}
			length, step := weights.Norm(), direction.Norm()
			trust := length.Div(step).Where(length.Mul(step).Positive(), one)
			weights.AddInPlace(direction.Mul(trust.Mul(rate).Times(-1)))
		})
	}
}

package nn

import (
	"pgmbench.io/pgmbench/trainer-image/torch"
)

// white is the largest grey. A model sees grey ÷ white.
const white = 255

// Greys turns bytes of shape (count, channels, side, side) into images from 0 to 1.
func Greys(pixels torch.Tensor) torch.Tensor { return pixels.ChannelsLast().TimesInPlace(1.0 / white) }

// chunkBytes is how much of the first activation a CPU works on at a time, so that it stays in cache.
var chunkBytes = envInt("CHUNK", 6<<20)

// ApplyToPanels equals Apply of Greys, for single panels as bytes of shape (count, side, side).
//
// The first layer's result is by far the largest, so memory bounds the plain form. But that layer is linear in a
// panel's patches, so its batch statistics follow from theirs, and its batch norm folds into its weights.
func (c CNN) ApplyToPanels(panels torch.Tensor) torch.Tensor {
	first, shape := c.convs[0], panels.Shape()
	count, side, channels := shape[0], first.Output(shape[1]), first.Weight.Shape()[0]
	chunk := count
	if torch.OnCPU() {
		chunk = max(16, chunkBytes/(4*side*side*channels)/16*16)
	}
	patches := torch.Compute(func() torch.Tensor { return inkPatches(panels, first.Kernel) })
	var folded torch.Tensor
	torch.Autocast(false, func() { folded = c.norms[0].foldInto(first.Weight.Flatten(), patches) })

	return c.from(1, torch.Compute(func() torch.Tensor {
		var parts []torch.Tensor
		for _, part := range patches.Split(1, chunk) {
			parts = append(parts, torch.Compute(func() torch.Tensor {
				activation := ReLU(part.Flatten().Transpose().MatMul(folded))
				return c.convs[1].Apply(activation.Reshape(-1, side, side, channels).Permute(0, 3, 1, 2))
			}))
		}
		return torch.Cat(0, parts...)
	}))
}

// inkPatches has shape (taps + 1, count, places): how dark each tap of the kernel is at each place, and then ones.
// Darkness is a small whole number and mostly zero, so sums of its products lose little to rounding.
func inkPatches(panels torch.Tensor, k Kernel) torch.Tensor {
	ink := panels.SubtractedFrom(white)
	if k.Padding > 0 {
		ink = ink.Pad(k.Padding, white)
	}
	windows := ink.Windows(1, k.Size, k.Stride).Windows(2, k.Size, k.Stride).Permute(3, 4, 0, 1, 2)
	shape, taps := windows.Shape(), k.Size*k.Size
	patches := torch.Full(1, taps+1, shape[2], shape[3]*shape[4])
	patches.Slice(0, 0, taps).Reshape(shape...).Assign(windows)
	return patches
}

// foldInto gives the matrix of shape (taps + 1, channels) that takes inkPatches through the convolution and the norm.
func (n BatchNorm) foldInto(kernels, patches torch.Tensor) torch.Tensor {
	// The convolution gives kernels·(1 - ink/white), which is weights·ink + offset.
	weights, offset := kernels.Times(-1.0/white), kernels.Sum(1)
	mean, variance := n.mean.Sub(offset), n.variance
	if n.state.Training {
		shape := patches.Shape()
		taps, samples := shape[0]-1, float64(shape[1]*shape[2])
		byPanel := patches.Permute(1, 0, 2)
		moments := byPanel.MatMul(byPanel.Transpose()).To(torch.Float64).Mean(0).Times(1/float64(shape[2])).Slice(0, 0, taps)
		inkMean := moments.Select(1, taps)
		covariance := moments.Slice(1, 0, taps).Sub(inkMean.Unsqueeze(1).Mul(inkMean)).To(torch.Float32)

		mean = weights.Mul(inkMean.To(torch.Float32)).Sum(1)
		variance = weights.Unsqueeze(2).Mul(covariance).Sum(1).Mul(weights).Sum(1).AtLeast(0)
		torch.NoGrad(func() {
			n.mean.LerpInPlace(mean.Add(offset), normMomentum)
			n.variance.LerpInPlace(variance.Times(samples/(samples-1)), normMomentum)
		})
	}
	gain := n.scale.Mul(variance.Plus(normEpsilon).Pow(-0.5))
	return torch.Cat(0, weights.Transpose().Mul(gain), n.shift.Sub(mean.Mul(gain)).Unsqueeze(0))
}

package torch

// Linear is x·weightᵀ + bias. The bias may be the zero Tensor.
func Linear(x, weight, bias Tensor) Tensor { return op("aten::linear", x, weight, bias) }

// Conv2D convolves images of shape (count, channels, height, width). The bias may be the zero Tensor.
func Conv2D(x, weight, bias Tensor, stride, padding int) Tensor {
	return op("aten::conv2d", x, weight, bias, []int{stride, stride}, []int{padding, padding})
}

// BatchNorm normalises the second dimension. In training it uses the batch's statistics, and updates the running ones.
func BatchNorm(x, scale, shift, mean, variance Tensor, training bool, momentum, epsilon float64) Tensor {
	return op("aten::batch_norm", x, scale, shift, mean, variance, training, momentum, epsilon, true)
}

// LayerNorm normalises the last dimension.
func LayerNorm(x, scale, shift Tensor) Tensor {
	return op("aten::layer_norm", x, scale.Shape(), scale, shift)
}

// Lookup gives a row of the table for each of the indices.
func Lookup(table, indices Tensor) Tensor { return op("aten::embedding", table, indices) }

// Sigmoid is the logistic function.
func (t Tensor) Sigmoid() Tensor { return op("aten::sigmoid", t) }

// Tanh is the hyperbolic tangent.
func (t Tensor) Tanh() Tensor { return op("aten::tanh", t) }

// Softmax turns a dimension into shares that add up to 1.
func (t Tensor) Softmax(dim int) Tensor { return op("aten::softmax.int", t, dim) }

// ReLUInPlace sets negative elements to zero.
func (t Tensor) ReLUInPlace() Tensor { return op("aten::relu_", t) }

// LeakyReLUInPlace divides negative elements by 100.
func (t Tensor) LeakyReLUInPlace() Tensor { return op("aten::leaky_relu_", t) }

// Dropout zeroes a random share of the elements in training, and scales up the rest.
func (t Tensor) Dropout(share float64, training bool) Tensor {
	return op("aten::dropout", t, share, training)
}

// MaxPool takes the largest of each square window.
func (t Tensor) MaxPool(size, stride, padding int) Tensor {
	return op("aten::max_pool2d", t, []int{size, size}, []int{stride, stride}, []int{padding, padding})
}

// CrossEntropy is the mean softmax cross-entropy of scores against Int64 targets.
func CrossEntropy(scores, targets Tensor) Tensor {
	return op("aten::cross_entropy_loss", scores, targets)
}

// SigmoidCrossEntropy is the mean binary cross-entropy of logits against bits.
func SigmoidCrossEntropy(logits, bits Tensor) Tensor {
	return op("aten::binary_cross_entropy_with_logits", logits, bits)
}

// AdamStep updates all weights and their moments in one pass. Steps holds, for each, the count including this step.
func AdamStep(weights, gradients, means, squares, steps []Tensor, rate, beta1, beta2, decay, epsilon float64) {
	call("aten::_fused_adam_", weights, gradients, means, squares, []Tensor{}, steps, rate, beta1, beta2, decay, epsilon, false, false)
}

// AdamWStep is AdamStep with the decay applied to the weights, and not added to their gradients.
func AdamWStep(weights, gradients, means, squares, steps []Tensor, rate, beta1, beta2, decay, epsilon float64) {
	call("aten::_fused_adamw_", weights, gradients, means, squares, []Tensor{}, steps, rate, beta1, beta2, decay, epsilon, false, false)
}

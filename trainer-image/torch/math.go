package torch

// Operations between two tensors broadcast. Those named ...InPlace overwrite t, and return it.

// Add is t + other.
func (t Tensor) Add(other Tensor) Tensor { return op("aten::add.Tensor", t, other) }

// AddInPlace is t += other.
func (t Tensor) AddInPlace(other Tensor) Tensor { return op("aten::add_.Tensor", t, other) }

// Sub is t - other.
func (t Tensor) Sub(other Tensor) Tensor { return op("aten::sub.Tensor", t, other) }

// Mul is t × other.
func (t Tensor) Mul(other Tensor) Tensor { return op("aten::mul.Tensor", t, other) }

// Div is t ÷ other.
func (t Tensor) Div(other Tensor) Tensor { return op("aten::div.Tensor", t, other) }

// Plus is t + x.
func (t Tensor) Plus(x float64) Tensor { return op("aten::add.Scalar", t, x) }

// Times is t × x.
func (t Tensor) Times(x float64) Tensor { return op("aten::mul.Scalar", t, x) }

// TimesInPlace is t ×= x.
func (t Tensor) TimesInPlace(x float64) Tensor { return op("aten::mul_.Scalar", t, x) }

// SubtractedFrom is n - t, in t's own type.
func (t Tensor) SubtractedFrom(n int) Tensor { return op("aten::rsub.Scalar", t, n) }

// LerpInPlace moves t a share of the way to target.
func (t Tensor) LerpInPlace(target Tensor, share float64) Tensor {
	return op("aten::lerp_.Scalar", t, target, share)
}

// Pow is t to a power.
func (t Tensor) Pow(exponent float64) Tensor { return op("aten::pow.Tensor_Scalar", t, exponent) }

// Exp is e to the power t.
func (t Tensor) Exp() Tensor { return op("aten::exp", t) }

// AtMost is the smaller of t and x.
func (t Tensor) AtMost(x float64) Tensor { return op("aten::clamp_max", t, x) }

// AtLeast is the larger of t and x.
func (t Tensor) AtLeast(x float64) Tensor { return op("aten::clamp_min", t, x) }

// Positive is true where t > 0.
func (t Tensor) Positive() Tensor { return op("aten::gt.Scalar", t, 0) }

// Where is t where the condition holds, and otherwise the other.
func (t Tensor) Where(condition, otherwise Tensor) Tensor {
	return op("aten::where.self", condition, t, otherwise)
}

// Sum adds up along a dimension, and drops it.
func (t Tensor) Sum(dim int) Tensor { return op("aten::sum.dim_IntList", t, []int{dim}) }

// Mean averages along the given dimensions, or along all.
func (t Tensor) Mean(dims ...int) Tensor { return op("aten::mean.dim", t, dims) }

// Norm is the Euclidean length of all elements.
func (t Tensor) Norm() Tensor { return op("aten::linalg_vector_norm", t) }

// MatMul is the matrix product, for each index of any leading dimensions.
func (t Tensor) MatMul(other Tensor) Tensor { return op("aten::matmul", t, other) }

// BatchMatMul is MatMul of two stacks of matrices. Its result is not a view, so it can be changed in place for free.
func BatchMatMul(a, b Tensor) Tensor { return op("aten::bmm", a, b) }

package torch

// DType is an element type, numbered as in libtorch.
type DType int

// The element types in use.
const (
	Int64    DType = 4
	Float32  DType = 6
	Float64  DType = 7
	BFloat16 DType = 15
	// Real is the type of weights: Float32, unless the session's Options say otherwise.
	Real DType = -1
)

// Full makes a Real tensor with one value throughout.
func Full(value float64, shape ...int) Tensor {
	return op("aten::full", shape, value, Real, nil, sessionDevice{})
}

// Uniform draws from -bound to bound, on the CPU, so that a seed gives the same weights on any device.
func Uniform(bound float64, shape ...int) Tensor {
	drawn := op("aten::uniform_", op("aten::empty.memory_format", shape, Float32), -bound, bound)
	return op("aten::to.device", drawn, sessionDevice{}, Real)
}

// Normal is Uniform for a normal distribution about zero.
func Normal(deviation float64, shape ...int) Tensor {
	drawn := op("aten::normal_", op("aten::empty.memory_format", shape, Float32), 0.0, deviation)
	return op("aten::to.device", drawn, sessionDevice{}, Real)
}

// Shape gives the size of each dimension.
func (t Tensor) Shape() []int {
	words := call("pgm::shape", t)
	shape := make([]int, len(words))
	for i, n := range words {
		shape[i] = int(n)
	}
	return shape
}

// DType is the type of the elements.
func (t Tensor) DType() DType { return DType(call("pgm::dtype", t)[0]) }

// Len counts the elements.
func (t Tensor) Len() int {
	count := 1
	for _, n := range t.Shape() {
		count *= n
	}
	return count
}

// Track gives a view of t that Gradients can differentiate by.
func (t Tensor) Track() Tensor { return op("pgm::track", t) }

// Detach gives a view of t that gradients do not flow through.
func (t Tensor) Detach() Tensor { return op("aten::detach", t) }

// To converts the elements. It returns t itself if they have that type.
func (t Tensor) To(dtype DType) Tensor { return op("aten::to.dtype", t, dtype) }

// Reinterpret views the same bytes as another type.
func (t Tensor) Reinterpret(dtype DType) Tensor { return op("aten::view.dtype", t, dtype) }

// Clone copies t, with its memory layout.
func (t Tensor) Clone() Tensor { return op("aten::clone", t) }

// Assign overwrites t's elements.
func (t Tensor) Assign(source Tensor) { call("aten::copy_", t, source) }

// Contiguous lays t out in row-major order, if it is not already.
func (t Tensor) Contiguous() Tensor { return op("aten::contiguous", t) }

// ChannelsLast converts images, or kernels, to Real with their second dimension innermost in memory.
func (t Tensor) ChannelsLast() Tensor {
	const channelsLast = 2
	return op("aten::_to_copy", t, Real, nil, nil, nil, false, channelsLast)
}

// Reshape gives the same elements another shape. One size may be -1.
func (t Tensor) Reshape(shape ...int) Tensor { return op("aten::reshape", t, shape) }

// Flatten merges all dimensions but the first.
func (t Tensor) Flatten() Tensor { return op("aten::flatten.using_ints", t, 1) }

// Permute reorders the dimensions.
func (t Tensor) Permute(order ...int) Tensor { return op("aten::permute", t, order) }

// Transpose swaps the last two dimensions.
func (t Tensor) Transpose() Tensor { return op("aten::transpose.int", t, -1, -2) }

// Unsqueeze adds a dimension of size 1.
func (t Tensor) Unsqueeze(dim int) Tensor { return op("aten::unsqueeze", t, dim) }

// Expand repeats dimensions of size 1 without copying. A size of -1 stays as it is.
func (t Tensor) Expand(shape ...int) Tensor { return op("aten::expand", t, shape) }

// Slice views the indices from start up to end along a dimension.
func (t Tensor) Slice(dim, start, end int) Tensor {
	return op("aten::slice.Tensor", t, dim, start, end)
}

// Select views one index of a dimension, and drops the dimension.
func (t Tensor) Select(dim, index int) Tensor { return op("aten::select.int", t, dim, index) }

// Split cuts a dimension into parts of the given size. The last may be smaller.
func (t Tensor) Split(dim, size int) []Tensor {
	return tensorsOf(call("aten::split.Tensor", t, size, dim))
}

// Unbind gives Select of every index.
func (t Tensor) Unbind(dim int) []Tensor { return tensorsOf(call("aten::unbind.int", t, dim)) }

// Windows views a dimension as overlapping windows, whose elements form a new last dimension.
func (t Tensor) Windows(dim, size, stride int) Tensor {
	return op("aten::unfold", t, dim, size, stride)
}

// Pad surrounds the last two dimensions with a value.
func (t Tensor) Pad(width int, value float64) Tensor {
	return op("aten::constant_pad_nd", t, []int{width, width, width, width}, value)
}

// Cat joins tensors along a dimension.
func Cat(dim int, parts ...Tensor) Tensor {
	if len(parts) == 1 {
		return parts[0]
	}
	return op("aten::cat", parts, dim)
}

// Stack joins tensors along a new dimension.
func Stack(dim int, parts ...Tensor) Tensor { return op("aten::stack", parts, dim) }

// Package nn holds the layers that the models are made of. Their weights have PyTorch's names, shapes and initial values.
package nn

import (
	"fmt"

	"pgmbench.io/pgmbench/trainer-image/torch"
)

// Layer is a function with weights.
type Layer func(torch.Tensor) torch.Tensor

// Named is a tensor with its name in a weights file.
type Named struct {
	Name string
	torch.Tensor
}

// State is all that a model holds.
type State struct {
	// Parameters are trained, and Buffers are the running statistics.
	Parameters, Buffers []Named
	Training            bool
}

// Module makes layers, and adds their weights to a State under its path.
type Module struct {
	*State
	path string
}

// NewModule starts a model.
func NewModule() Module { return Module{State: &State{}} }

// In gives the module with a name or number inside this one.
func (m Module) In(name any) Module { return Module{m.State, fmt.Sprint(m.path, name, ".")} }

// Parameter adds a trained tensor.
func (m Module) Parameter(name string, initial torch.Tensor) torch.Tensor {
	m.Parameters = append(m.Parameters, Named{m.path + name, initial.Track()})
	return m.Parameters[len(m.Parameters)-1].Tensor
}

func (m Module) buffer(name string, initial torch.Tensor) torch.Tensor {
	m.Buffers = append(m.Buffers, Named{m.path + name, initial})
	return initial
}

// Chain applies layers in turn, and frees each one's intermediate results as it goes.
func Chain(layers ...Layer) Layer {
	return func(x torch.Tensor) torch.Tensor {
		return torch.Compute(func() torch.Tensor {
			for _, layer := range layers {
				previous := x
				x = torch.Compute(func() torch.Tensor { return layer(previous) })
			}
			return x
		})
	}
}

// Exact is a Chain that BFloat16 leaves alone. With its eight bits, a small difference between large values is lost.
func Exact(layers ...Layer) Layer {
	chain := Chain(layers...)
	return func(x torch.Tensor) (y torch.Tensor) {
		if x.DType() == torch.BFloat16 {
			x = x.To(torch.Real)
		}
		torch.Autocast(false, func() { y = chain(x) })
		return y
	}
}

// Activations overwrite their input, which saves a pass through memory.
var (
	ReLU      Layer = torch.Tensor.ReLUInPlace
	LeakyReLU Layer = torch.Tensor.LeakyReLUInPlace
)

// Dropout zeroes a share of its input in training.
func (m Module) Dropout(share float64) Layer {
	return func(x torch.Tensor) torch.Tensor { return x.Dropout(share, m.Training) }
}

// Tensors drops the names.
func Tensors(named []Named) []torch.Tensor {
	all := make([]torch.Tensor, len(named))
	for i := range named {
		all[i] = named[i].Tensor
	}
	return all
}

package nn

import (
	"math"

	"pgmbench.io/pgmbench/trainer-image/torch"
)

// Linear holds the weights of a linear layer.
type Linear struct{ Weight, Bias torch.Tensor }

// Linear makes a layer on the last dimension.
func (m Module) Linear(inputs, outputs int) Linear {
	bound := 1 / math.Sqrt(float64(inputs))
	return Linear{m.Parameter("weight", torch.Uniform(bound, outputs, inputs)), m.Parameter("bias", torch.Uniform(bound, outputs))}
}

// SmallLinear is Linear with its weights drawn from a normal distribution.
func (m Module) SmallLinear(inputs, outputs int, deviation float64) Linear {
	l := m.Linear(inputs, outputs)
	l.Weight.Detach().Assign(torch.Normal(deviation, outputs, inputs))
	return l
}

// Apply is the layer.
func (l Linear) Apply(x torch.Tensor) torch.Tensor {
	return MLP{Layers: []Linear{l}}.Apply(x)
}

// MLP is linear layers with an activation between them.
type MLP struct {
	Layers     []Linear
	Activation Layer
	// ActivateLast applies the activation after the last layer too.
	ActivateLast bool
}

// MLP makes layers between the given widths. They are numbered 0, 2, 4, as in a torch.nn.Sequential with activations.
func (m Module) MLP(activation Layer, widths ...int) MLP {
	mlp := MLP{Activation: activation}
	for i := range len(widths) - 1 {
		mlp.Layers = append(mlp.Layers, m.In(2*i).Linear(widths[i], widths[i+1]))
	}
	return mlp
}

// Activated is the same MLP with ActivateLast.
func (p MLP) Activated() MLP {
	p.ActivateLast = true
	return p
}

// convolutionRows is the least number of rows for which a 1×1 convolution beats a matrix product.
const convolutionRows = 1024

// Apply is the layer.
func (p MLP) Apply(x torch.Tensor) torch.Tensor {
	shape := x.Shape()
	width := shape[len(shape)-1]
	rows := x.Len() / width
	shape[len(shape)-1] = -1

	// On a CPU, libtorch gives matrix products to MKL, which is slow on processors that Intel did not make, and
	// convolutions to oneDNN, which is fast on all. It wants at least 16 images.
	const images = 16
	if torch.OnCPU() && rows >= convolutionRows && rows%images == 0 {
		y := p.run(x.Reshape(images, -1, 1, width).Permute(0, 3, 1, 2), func(l Linear, x torch.Tensor) torch.Tensor {
			return torch.Conv2D(x, l.Weight.Unsqueeze(2).Unsqueeze(3), l.Bias, 1, 0)
		})
		return y.Permute(0, 2, 3, 1).Reshape(shape...)
	}
	return p.run(x.Reshape(rows, width), func(l Linear, x torch.Tensor) torch.Tensor {
		return torch.Linear(x, l.Weight, l.Bias)
	}).Reshape(shape...)
}

// run keeps one shape throughout, since an activation in place on a view would cost autograd a copy.
func (p MLP) run(x torch.Tensor, linear func(Linear, torch.Tensor) torch.Tensor) torch.Tensor {
	for i, layer := range p.Layers {
		x = linear(layer, x)
		if p.ActivateLast || i < len(p.Layers)-1 {
			x = p.Activation(x)
		}
	}
	return x
}

// LayerNorm normalises the last dimension.
func (m Module) LayerNorm(width int) Layer {
	scale, shift := m.Parameter("weight", torch.Full(1, width)), m.Parameter("bias", torch.Full(0, width))
	return func(x torch.Tensor) torch.Tensor { return torch.LayerNorm(x, scale, shift) }
}

// LSTM reads a sequence of shape (batch, steps, inputs), and gives its last hidden state.
func (m Module) LSTM(inputs, hidden int) Layer {
	initial := func(name string, shape ...int) torch.Tensor {
		return m.Parameter(name, torch.Uniform(1/math.Sqrt(float64(hidden)), shape...))
	}
	input := Linear{initial("weight_ih_l0", 4*hidden, inputs), initial("bias_ih_l0", 4*hidden)}
	recurrent := Linear{initial("weight_hh_l0", 4*hidden, hidden), initial("bias_hh_l0", 4*hidden)}
	return func(sequence torch.Tensor) torch.Tensor {
		state := torch.Full(0, sequence.Shape()[0], hidden)
		cell := state
		// What the inputs add to the gates does not depend on the state, so all steps get theirs in one product.
		for _, fromInput := range input.Apply(sequence).Add(recurrent.Bias).Unbind(1) {
			gates := fromInput.Add(torch.Linear(state, recurrent.Weight, torch.Tensor{})).Split(1, hidden)
			cell = cell.Mul(gates[1].Sigmoid()).Add(gates[0].Sigmoid().Mul(gates[2].Tanh()))
			state = gates[3].Sigmoid().Mul(cell.Tanh())
		}
		return state
	}
}

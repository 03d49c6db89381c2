package models

import (
	"pgmbench.io/pgmbench/internal/puzzle"
	"pgmbench.io/pgmbench/trainer-image/nn"
	"pgmbench.io/pgmbench/trainer-image/optim"
	"pgmbench.io/pgmbench/trainer-image/torch"
)

func init() { register("SCL", newSCL, optim.Adam) }

// newSCL is Wu et al.'s Scattering Compositional Learner. One small network finds attributes in every group of
// features, and another finds relations in every attribute.
func newSCL(m nn.Module, c config) Forward {
	const features, groups, groupSize, relationsEach = 80, 10, 8, 5
	n, hidden := c.size("channels"), c.size("hiddenWidth")
	same := nn.Kernel{Size: 3, Stride: 1, Padding: 1}
	cnn := m.In("cnn").CNN([]int{1, n, n, 2 * n, 2 * n}, []nn.Kernel{{Size: 3, Stride: 2, Padding: 1}, same, same, same})
	side := cnn.Output(c.ImageSize)

	objects := nn.Chain(
		func(puzzles torch.Tensor) torch.Tensor {
			return cnn.ApplyToPanels(puzzles.Reshape(-1, c.ImageSize, c.ImageSize)).Reshape(-1, 2*n, side*side)
		},
		m.In("project").Linear(side*side, features).Apply,
		residualBlock(m.In("objects"), features),
	)
	attributes := nn.Chain(
		func(x torch.Tensor) torch.Tensor {
			return x.Reshape(-1, 2*n, groups, groupSize).Permute(0, 2, 1, 3).Reshape(-1, 2*n*groupSize)
		},
		m.In("attribute").MLP(nn.ReLU, 2*n*groupSize, hidden, groupSize).Apply,
		func(x torch.Tensor) torch.Tensor { return x.Reshape(-1, puzzle.Panels, features) },
		residualBlock(m.In("attributes"), features),
	)
	scores := nn.Chain(
		completions,
		torch.Tensor.Transpose,
		m.In("relation").MLP(nn.ReLU, places, 64, 32, relationsEach).Apply,
		func(x torch.Tensor) torch.Tensor { return x.Reshape(-1, puzzle.Candidates, features*relationsEach) },
		residualBlock(m.In("relations"), features*relationsEach),
		m.In("out").MLP(nn.ReLU, features*relationsEach, hidden, 1+c.MetaBits).Apply,
	)
	network := nn.Chain(objects, attributes, scores)
	return func(puzzles torch.Tensor) Output { return scoredApart(network(puzzles)) }
}

func residualBlock(m nn.Module, width int) nn.Layer {
	residual := nn.Chain(
		m.MLP(nn.ReLU, width, width).Activated().Apply, m.In(2).LayerNorm(width), m.In(3).Linear(width, width).Apply,
	)
	return func(x torch.Tensor) torch.Tensor { return x.Add(residual(x)) }
}

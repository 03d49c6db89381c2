package results

import (
	"cmp"
	"math"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/dataset"
)

// The results of Barrett, Hill, Santoro, Morcos and Lillicrap, "Measuring abstract reasoning in neural networks", 2018.
var (
	// paperWReN holds validation and test accuracy, by beta and regime.
	paperWReN = map[float64]map[v1alpha1.Regime][2]float64{
		0: {
			"Neutral": {63.0, 62.6}, "Interpolation": {79.0, 64.4}, "HeldOutAttributePairs": {46.7, 27.2},
			"HeldOutTriplePairs": {63.9, 41.9}, "HeldOutTriples": {63.4, 19.0}, "HeldOutLineType": {59.5, 14.4},
			"HeldOutShapeColor": {59.1, 12.5}, "Extrapolation": {69.3, 17.2},
		},
		10: {
			"Neutral": {77.2, 76.9}, "Interpolation": {92.3, 67.4}, "HeldOutAttributePairs": {73.4, 51.7},
			"HeldOutTriplePairs": {74.5, 56.3}, "HeldOutTriples": {80.0, 20.1}, "HeldOutLineType": {78.1, 16.4},
			"HeldOutShapeColor": {85.2, 13.0}, "Extrapolation": {93.6, 15.5},
		},
	}
	// paperBaselines holds test accuracy on Neutral, with beta 0.
	paperBaselines = map[v1alpha1.Architecture]float64{
		"WildResNet": 48.0, "ResNet50": 42.0, "LSTM": 35.8, "CNNMLP": 33.0, "BlindResNet": 22.4,
	}
)

// IsPaperSized reports whether puzzles are as many, as large and as hard as the paper's, so that its figures may stand
// beside theirs. The official files may lack a few.
func IsPaperSized(p v1alpha1.Puzzles) bool {
	near := func(count, papers int) bool { return math.Abs(float64(count)/float64(papers)-1) <= 0.01 }
	return p.ImageSize == v1alpha1.DefaultImageSize && (p.Imported != nil || isAsHardAsThePapers(p.Generated)) &&
		near(p.Train, v1alpha1.DefaultTrain) && near(p.Validation, v1alpha1.DefaultValidation) && near(p.Test, v1alpha1.DefaultTest)
}

func isAsHardAsThePapers(g *v1alpha1.Generated) bool {
	return g.MaxRules == v1alpha1.DefaultMaxRules && *g.Distractors
}

// paperResult is nil unless the paper ran this architecture with this beta on this regime, on data like this.
func paperResult(s *v1alpha1.RunSettings, data *v1alpha1.ResultData) *v1alpha1.PaperResult {
	read := s.Data.Puzzles
	// Where 0.1.0 did not count the training puzzles, the other splits tell whether the files are whole.
	read.Train, read.Validation, read.Test = cmp.Or(data.Train, v1alpha1.DefaultTrain), data.Validation, data.Test
	if kindOf(data.Fingerprint) == dataset.RAVEN || !IsPaperSized(read) {
		return nil
	}
	beta := s.Parameters["beta"].Float()
	if figures, ran := paperWReN[beta][s.Data.Regime]; ran && s.Architecture == "WReN" {
		return &v1alpha1.PaperResult{Validation: &figures[0], Test: figures[1]}
	}
	if test, ran := paperBaselines[s.Architecture]; ran && beta == 0 && s.Data.Regime == "Neutral" {
		return &v1alpha1.PaperResult{Test: test}
	}
	return nil
}

package results

import (
	"strings"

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

// paperResult is nil where the paper did not run this architecture with this beta on this regime.
func paperResult(s *v1alpha1.RunSettings, result *v1alpha1.RunResult) *v1alpha1.PaperResult {
	if strings.HasPrefix(result.DataFingerprint, string(dataset.RAVEN)) {
		return nil
	}
	beta := s.Parameters["beta"]
	if figures, ran := paperWReN[beta][s.Data.Regime]; ran && s.Architecture == "WReN" {
		return &v1alpha1.PaperResult{Validation: &figures[0], Test: figures[1]}
	}
	if test, ran := paperBaselines[s.Architecture]; ran && beta == 0 && s.Data.Regime == "Neutral" {
		return &v1alpha1.PaperResult{Test: test}
	}
	return nil
}

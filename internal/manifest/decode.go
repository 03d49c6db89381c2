package manifest

import (
	"fmt"
	"math/big"

	syntax "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"pgmbench.io/pgmbench/api/v1alpha1"
)

// decode gives a document as the API server gets it from kubectl: through JSON, where 1.0 is 1, and with merge keys
// applied. It refuses what kubectl would change without a word.
func decode(text []byte) (content map[string]any, err error) {
	converted, err := yaml.YAMLToJSON(text)
	if err != nil {
		return nil, err
	}
	var tree syntax.Node
	if len(text) <= MaxManifestBytes && syntax.Unmarshal(text, &tree) == nil { // a larger one was not typed
		if err := checkTyping(&tree); err != nil {
			return nil, err
		}
	}
	if err := json.Unmarshal(converted, &content); err != nil {
		return nil, fmt.Errorf("it is not a Kubernetes object: %w", err)
	}
	return content, nil
}

func checkTyping(node *syntax.Node) error {
	if node.Kind == syntax.ScalarNode && node.Style == 0 && isTooLarge(node.Value) {
		return fmt.Errorf("line %d: %.40s would be rounded: whole numbers go up to 9223372036854775807", node.Line, node.Value)
	}
	keys := map[string]bool{}
	for i, child := range node.Content {
		if node.Kind == syntax.MappingNode && i%2 == 0 && child.Kind == syntax.ScalarNode && child.Value != "<<" {
			if keys[child.Value] {
				return fmt.Errorf("line %d: key %q already set", child.Line, child.Value)
			}
			keys[child.Value] = true
		}
		if err := checkTyping(child); err != nil {
			return err
		}
	}
	return nil
}

// isTooLarge reports whether the text is a whole number that fits neither 64 bits nor, digit for digit, a float.
func isTooLarge(text string) bool {
	if len(text) < len("9223372036854775808") || len(text) > 308 {
		return false
	}
	whole, isWhole := new(big.Int).SetString(text, 10)
	return isWhole && !whole.IsInt64() && !(v1alpha1.Number{Text: whole.String()}).FitsFloat()
}

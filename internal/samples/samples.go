// Package samples gives tests the official sample files, which may not be copied into this project.
package samples

import (
	"os"
	"path/filepath"
	"testing"
)

// Path gives a file or folder under $PGM_SAMPLES, and skips the test, saying so, if that is not set.
func Path(t testing.TB, elements ...string) string {
	t.Helper()
	root := os.Getenv("PGM_SAMPLES")
	if root == "" {
		t.Skip("set PGM_SAMPLES to the folder that holds pgm-samples and raven-samples")
	}
	// Either that folder or pgm-samples itself may be named.
	if filepath.Base(root) == "pgm-samples" {
		root = filepath.Dir(filepath.Clean(root))
	}
	return filepath.Join(append([]string{root}, elements...)...)
}

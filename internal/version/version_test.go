package version

import (
	"os"
	"regexp"
	"testing"

	"pgmbench.io/pgmbench/internal/testkit"
)

func TestEveryFileHasThisVersion(t *testing.T) {
	for path, pattern := range map[string]string{
		"config/manager/deployment.yaml": `(?:localhost/[\w-]+:|version: )(\S+)`,
		"config/samples/own-model.yaml":  `localhost/[\w-]+:(\S+)`,
		"charts/pgmbench/Chart.yaml":     `(?m)^(?:version|appVersion): (\S+)`,
		"CHANGELOG.md":                   `(?s)^.*?## (\d\S+)`,
	} {
		found := regexp.MustCompile(pattern).FindAllSubmatch(testkit.Must(os.ReadFile(testkit.Path(path)))(t), -1)
		if len(found) == 0 {
			t.Errorf("%s has no version", path)
		}
		for _, match := range found {
			if string(match[1]) != Version {
				t.Errorf("%s has %s, not %s", path, match[1], Version)
			}
		}
	}
}

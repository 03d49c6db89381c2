//go:build e2e

package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"pgmbench.io/pgmbench/internal/testkit"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	localLink   = regexp.MustCompile(`\]\(([^:)#]*)#?([^)]*)\)`)
)

// checkedMake only looks for the targets, as the other specs and CI run them.
const checkedMake = `make() { for word; do [[ $word == *=* ]] || grep -q "^$word:" Makefile; done; }` + "\n"

func manualSpecs() {
	pages, _ := filepath.Glob(testkit.Path("docs", "*.md")) // the pattern is valid
	pages = append(pages, testkit.Path("README.md"), testkit.Path("CONTRIBUTING.md"))
	for _, page := range pages {
		It(filepath.Base(page)+" has commands, manifests and links that work", func() {
			text, checkout := string(testkit.Must(os.ReadFile(page))(GinkgoT())), scratchCheckout()
			Expect(os.Mkdir(filepath.Join(checkout, ".cluster"), 0o700)).To(Succeed())
			Expect(os.WriteFile(filepath.Join(checkout, ".cluster", "kubeconfig"), onlyFile(cluster.Kubeconfig), 0o600)).To(Succeed())
			run := func(script, input string) {
				command := exec.Command("bash", "-euo", "pipefail", "-c", checkedMake+script)
				command.Dir, command.Stdin = checkout, strings.NewReader(input)
				command.Env = append(os.Environ(), "KUBECONFIG="+checkout+"/.cluster/kubeconfig", "KUBECACHEDIR="+checkout+"/.cluster/cache",
					"PATH="+testkit.Path("bin")+":"+testkit.Path(".tools/kubernetes/bin")+":"+os.Getenv("PATH"))
				testkit.Output(GinkgoT(), command)
			}
			run("kubectl config set-context --current --namespace "+b.Namespace, "")
			for _, block := range fencedBlock.FindAllStringSubmatch(text, -1) {
				switch language, body := block[1], block[2]; {
				case language == "sh":
					run(body, "")
				case language == "yaml" && strings.Contains(body, "kind: Kustomization"):
					run("mkdir -p overlay/pgmbench; cp -r config overlay/pgmbench; cat >overlay/kustomization.yaml; kubectl kustomize overlay", body)
				case language == "yaml":
					run("kubectl apply --dry-run=server -f -", body)
				}
			}
			for _, link := range localLink.FindAllStringSubmatch(text, -1) {
				checkLink(page, link[1], link[2])
			}
		})
	}
}

// scratchCheckout has what the commands read, with a quick start that takes a second.
func scratchCheckout() string {
	dir := GinkgoT().TempDir()
	Expect(os.CopyFS(filepath.Join(dir, "config"), os.DirFS(testkit.Path("config")))).To(Succeed())
	const quickStart = "config/samples/quickstart.yaml"
	for name, text := range map[string][]byte{
		"Makefile": onlyFile(testkit.Path("Makefile")),
		quickStart: bytes.ReplaceAll(onlyFile(dir, quickStart), []byte("000\n"), []byte("0\n")),
	} {
		Expect(os.WriteFile(filepath.Join(dir, name), text, 0o600)).To(Succeed())
	}
	return dir
}

func checkLink(page, path, anchor string) {
	if path != "" {
		page = filepath.Join(filepath.Dir(page), path)
	}
	Expect(page).To(BeAnExistingFile())
	if anchor != "" {
		Expect(string(onlyFile(page))).To(MatchRegexp("(?mi)^#+ "+strings.ReplaceAll(anchor, "-", "[ -]")+"$"), page)
	}
}

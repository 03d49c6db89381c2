//go:build e2e

package e2e

import (
	"os/exec"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"pgmbench.io/pgmbench/internal/testkit"
)

// installSpecs come early, and leave the operator installed for the others.
func installSpecs() {
	installAndRun := func(arguments ...string) {
		outside := cluster.Command("", append([]string{"apply"}, arguments...)...)
		outside.Dir = GinkgoT().TempDir()
		testkit.Output(GinkgoT(), outside)
		cluster.Kubectl("", "rollout", "status", "deployment/pgmbench", "--namespace=pgmbench-system", "--timeout=3m")
		b.Apply(tinyData + wren + onCPU)
		Expect(outcome()).To(Equal(done))
	}

	It("from a git URL runs a benchmark, and can be removed without its results", func() {
		repository := GinkgoT().TempDir()
		commit := exec.Command("sh", "-ec", `cp -r "$0" .; git init -q; git add .; git -c user.name=test -c user.email=test@example.com commit -qm config`,
			testkit.Path("config"))
		commit.Dir = repository
		testkit.Output(GinkgoT(), commit)
		installAndRun("-k", "file://"+repository+"//config/default")

		cluster.Kubectl("", "delete", "-k", testkit.Path("config", "operator"))
		Expect(b.State()).To(Equal(done))
	})

	It("from dist/install.yaml runs a benchmark", func() {
		installAndRun("--server-side", "-f", testkit.Path("dist", "install.yaml"))
		By("reading progress more often, for the specs that follow")
		cluster.Kubectl("", "patch", "deployment/pgmbench", "--namespace=pgmbench-system", "--type=json", "--patch",
			`[{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": "--progress-interval=1s"}]`)
		cluster.Kubectl("", "rollout", "status", "deployment/pgmbench", "--namespace=pgmbench-system", "--timeout=3m")
	})
}

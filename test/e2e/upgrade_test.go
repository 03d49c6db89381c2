//go:build e2e

package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/testkit"
	"pgmbench.io/pgmbench/internal/version"
)

// upgradeSpecs come first, as they need a cluster that has never had this release.
func upgradeSpecs() {
	install := func(kustomization string) {
		cluster.Kubectl("", "apply", "-k", kustomization)
		cluster.Kubectl("", "rollout", "status", "deployment/pgmbench", "--namespace=pgmbench-system", "--timeout=3m")
	}

	It("from the last release, in the middle of a sweep, trains again only the model that was mended", func() {
		clusterTool("load-released")
		install(testkit.Overlay(GinkgoT(), filepath.Join("..", ".tools", "released", "config", "default"),
			"images: [{name: localhost/pgmbench, newTag: released}, {name: localhost/pgmbench-trainer, newTag: released}]"))
		// Only root may write these, until that release gives them to its group.
		files := GinkgoT().TempDir()
		writeFiles(files, 2000)
		claim("files", files)
		claim("stored", GinkgoT().TempDir())
		const narrow = "architecture: WReN, parameters: {channels: 4, embeddingWidth: 8, relationWidth: 8, hiddenWidth: 8, batchSize: "
		b.Apply(onCPU + `dataset: {regimes: [Neutral], imageSize: 32, validation: 20, test: 20, imported: {claimName: files}},
			training: {maxEpochs: 2}, seeds: [1, 2], parallelism: 1, storage: {claimName: stored}, models: [
			{name: quick, ` + narrow + `100}}, {name: scl, architecture: SCL, parameters: {channels: 2}}, {name: slow, ` + narrow + `2}}]`)
		Eventually(b.Runs).Should(ContainElement(And(HaveField("Spec.Model", "slow"), HaveField("Status.Phase", v1alpha1.Running))))
		// Its pod is frozen, so that the sweep is in its middle however long the upgrade takes.
		thaw := freezeTrainer()
		before := b.Runs()
		Expect(before).To(HaveLen(3))

		install(testkit.Path("config", "default"))
		Eventually(func() string { return b.Benchmark().Status.Data }).ShouldNot(BeEmpty(), "the new operator has taken over")
		thaw()
		Expect(outcome()).To(Equal(done))

		for _, old := range before {
			Expect(b.Runs()).To(ContainElement(And(HaveField("ObjectMeta.UID", old.UID), HaveField("Status.Result.Version", "0.1.0"))))
		}
		Expect(*b.Benchmark().Status.Runs).To(Equal(v1alpha1.RunCounts{Total: 6, Succeeded: 6}))
		Eventually(b.Jobs).Should(BeEmpty())
		fresh := slices.DeleteFunc(b.Runs(), func(run v1alpha1.PGMRun) bool { return run.Status.Result.Version != version.Version })
		Expect(fresh).To(ConsistOf(
			HaveField("Name", HavePrefix("b-scl-neutral-1")), HaveField("Name", HavePrefix("b-scl-neutral-2")),
			HaveField("Name", HavePrefix("b-wren-neutral-2")), HaveField("Name", HavePrefix("b-wren-neutral-2"))))
		Expect(b.Benchmark().Status.Results).To(HaveEach(And(HaveField("Seeds", 2), HaveField("Complete", true))))
	})
}

// freezeTrainer stops the last release's trainer, which only this spec's pod runs, and returns how to let it go on.
func freezeTrainer() (thaw func()) {
	const program = "/opt/pgmbench/.tools/released/bin/pgm-trainer\x00train\x00"
	task := []byte(`"storagePrefix":"` + b.Namespace + "/")
	processes, _ := filepath.Glob("/proc/[0-9]*") // the pattern is valid
	at := slices.IndexFunc(processes, func(process string) bool {
		line, _ := os.ReadFile(filepath.Join(process, "cmdline")) // it may have just ended
		if string(line) != program {
			return false
		}
		environment, _ := os.ReadFile(filepath.Join(process, "environ"))
		return bytes.Contains(environment, task)
	})
	Expect(at).NotTo(Equal(-1), "the trainer has ended already")
	pid := testkit.Must(strconv.Atoi(filepath.Base(processes[at])))(GinkgoT())
	Expect(syscall.Kill(pid, syscall.SIGSTOP)).To(Succeed())
	return func() { Expect(syscall.Kill(pid, syscall.SIGCONT)).To(Succeed()) }
}

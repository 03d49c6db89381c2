//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"pgmbench.io/pgmbench/internal/testkit"
)

func dataSpecs() {
	imported := func(regime, fields string) string {
		return wren + onCPU + "training: {maxEpochs: 1}, dataset: {regimes: [" + regime + "], imageSize: 40, imported: {claimName: files, " + fields + "}}"
	}

	It("in an archive that is cut off is refused by name, and trains once it is whole", func() {
		files := newClaim("files")
		pack := exec.Command("sh", "-ec", `for s in train validation test; do "$0" generate --split $s --count 40 --format npz --out neutral; done
			tar -czf neutral.tar.gz neutral`, testkit.Binary(GinkgoT(), "pgm"))
		pack.Dir = GinkgoT().TempDir()
		testkit.Output(GinkgoT(), pack)
		whole, path := onlyFile(pack.Dir, "neutral.tar.gz"), filepath.Join(files, "neutral.tar.gz")

		Expect(os.WriteFile(path, whole[:len(whole)/2], 0o644)).To(Succeed())
		b.Apply(imported("Neutral", ""))
		Expect(outcome()).To(MatchRegexp("^Failed: packing Neutral failed: .*neutral.tar.gz.* cut off"))
		Expect(b.Runs()).To(BeEmpty())

		Expect(os.WriteFile(path, whole, 0o644)).To(Succeed())
		b.Do("", "pgm", "retry", b.Name)
		Eventually(b.State).Should(Equal(done))
		Expect(b.Runs()[0].Status.Result.Test.Total).To(Equal(40))
	})

	It("of the official samples trains, from a claim that it only reads", func() {
		files := GinkgoT().TempDir()
		Expect(os.CopyFS(filepath.Join(files, "pgm"), os.DirFS(testkit.Samples(GinkgoT(), "pgm-samples")))).To(Succeed())
		testkit.RAVEN(GinkgoT(), filepath.Join(files, "raven"))
		Expect(os.Chmod(files, 0o755)).To(Succeed())
		claim("files", files)
		newClaim("packed")

		b.Apply(imported("HeldOutTriplePairs", "path: pgm, packedClaimName: packed"))
		Expect(outcome()).To(Equal(done))
		Expect(b.Runs()[0].Status.Result.DataFingerprint).To(HavePrefix("pgm:"))

		b.Apply(imported("Neutral", "path: raven, packedClaimName: packed"))
		Expect(outcome()).To(Equal(done))
		Expect(b.Do("", "pgm", "results", b.Name, "--by=configuration")).To(ContainSubstring("distribute_four"))
		Expect(os.ReadDir(files)).To(HaveLen(2))
	})
}

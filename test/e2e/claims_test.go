//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"pgmbench.io/pgmbench/internal/testkit"
)

func claimSpecs() {
	const stored = "retries: 0, storage: {claimName: stored}, "

	It("keeps other people's files as they are, and lets a run write only its own folder", func() {
		loadExample()
		theirs := filepath.Join(newClaim("stored"), "theirs")
		Expect(os.Mkdir(theirs, 0o700)).To(Succeed())
		Expect(os.Chmod(theirs, 0o777)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(theirs, "private"), nil, 0o600)).To(Succeed())
		b.Apply(tinyData + onCPU + stored + fmt.Sprintf(`models: [{name: mine, image: %q, command: [/bin/sh, -c, %q]}]`, exampleImage,
			`for dir in /claims/stored/theirs $PGM_OUTPUT/.. $PGM_OUTPUT; do echo >$dir/new && echo wrote; done; exit 65`))
		Expect(outcome()).To(HavePrefix("Failed"))
		Eventually(b.Pods).Should(BeEmpty())
		Expect(b.Runs()[0].Status.Log).To(MatchRegexp(`^(.*Read-only file system\n){2}wrote\n$|^wrote\n(.*Read-only file system\n){2}$`))
		Expect(os.ReadDir(theirs)).To(HaveLen(1))
		Expect(testkit.Must(os.Stat(filepath.Join(theirs, "private")))(GinkgoT()).Sys()).To(And(HaveField("Mode", BeEquivalentTo(0o100600)), HaveField("Gid", BeZero())))
	})

	It("that only root may write is taken if it is empty, and else left alone", func() {
		for name, folder := range map[string]string{"fresh": "lost+found", "used": "theirs"} {
			dir := newClaim(name)
			Expect(os.Chmod(dir, 0o755)).To(Succeed())
			Expect(os.Mkdir(filepath.Join(dir, folder), 0o700)).To(Succeed())
		}
		b.Apply(tinyData + wren + onCPU + "storage: {claimName: used}")
		Expect(outcome()).To(MatchRegexp("^Failed: .*may not use the claim used: set spec.pod.runAsUser"))
		b.Edit("storage: {claimName: fresh}")
		Expect(outcome()).To(Equal(done))
	})

	const imported = wren + onCPU + stored + "training: {maxEpochs: 1}, dataset: {regimes: [Neutral], imageSize: 40, imported: {claimName: stored, packedClaimName: stored}}"

	It("that is a mounted bucket, which renames nothing, takes packs and results", func() {
		dir, _ := mountBucket()
		writeFiles(dir.behind, 20)
		Expect(runLocally(imported, "--claim", "stored="+dir.mounted).Results).To(ConsistOf(HaveField("Complete", true)))
		Expect(onlyFile(dir.behind, "*/b/*/weights.safetensors")).NotTo(BeEmpty())
	})

	It("that gives I/O errors for a while costs no retry, and its data is not called bad", func() {
		dir, failures := mountBucket()
		writeFiles(dir.behind, 20)
		failures.Store(1)
		Expect(*runLocally(imported, "--claim", "stored="+dir.mounted).Runs).To(And(HaveField("Succeeded", 1), HaveField("Restarts", 1)))
	})
}

// bucketNode is a file of a real FUSE mount that cannot rename, as Mountpoint cannot.
type bucketNode struct {
	*fs.LoopbackNode
	// failures is how many more times a trainer gets an I/O error when it opens a pack.
	failures *atomic.Int32
}

func (n *bucketNode) WrapChild(_ context.Context, child fs.InodeEmbedder) fs.InodeEmbedder {
	return &bucketNode{child.(*fs.LoopbackNode), n.failures}
}

func (*bucketNode) Rename(context.Context, string, fs.InodeEmbedder, string, uint32) syscall.Errno {
	return syscall.ENOSYS
}

func (n *bucketNode) Open(ctx context.Context, flags uint32) (fs.FileHandle, uint32, syscall.Errno) {
	caller, _ := fuse.FromContext(ctx)
	program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", caller.Pid)) // it waits for this answer, so it is there
	if strings.HasSuffix(program, "pgm-trainer") && strings.HasSuffix(n.Path(nil), ".pack") && n.failures.Add(-1) >= 0 {
		return nil, 0, syscall.EIO
	}
	return n.LoopbackNode.Open(ctx, flags)
}

type bucketMount struct{ mounted, behind string }

func mountBucket() (bucketMount, *atomic.Int32) {
	dir, failures := bucketMount{GinkgoT().TempDir(), GinkgoT().TempDir()}, &atomic.Int32{}
	root := testkit.Must(fs.NewLoopbackRoot(dir.behind))(GinkgoT()).(*fs.LoopbackNode)
	options := &fs.Options{MountOptions: fuse.MountOptions{DirectMountStrict: true}}
	DeferCleanup(testkit.Must(fs.Mount(dir.mounted, &bucketNode{root, failures}, options))(GinkgoT()).Unmount)
	return dir, failures
}

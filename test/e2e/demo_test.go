//go:build e2e

package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"pgmbench.io/pgmbench/internal/testkit"
)

var _ = Describe("make demo", func() {
	var demo *gexec.Session
	BeforeEach(func() {
		before := leftovers()
		command := exec.Command("make", "demo")
		command.Dir, command.SysProcAttr = testkit.Path(), &syscall.SysProcAttr{Setpgid: true}
		demo = testkit.Must(gexec.Start(command, GinkgoWriter, io.Discard))(GinkgoT())
		DeferCleanup(func() {
			if demo.ExitCode() == -1 {
				pressCtrlC(demo)
			}
			Expect(slices.DeleteFunc(leftovers(), func(l string) bool { return slices.Contains(before, l) })).To(BeEmpty(), "%s", demo.Err.Contents())
		})
	})

	It("trains the quick start in real pods, and shows a generalisation gap", func() {
		Eventually(demo).WithTimeout(15*time.Minute).Should(gexec.Exit(0), func() string { return string(demo.Err.Contents()) })
		Expect(demo.Out).To(gbytes.Say(`quickstart +Succeeded +2/2`))
		accuracies := func(regime string) (validation, test float64) {
			row := regexp.MustCompile(regime + ` +1 +Succeeded +\d+ +([\d.]+) +([\d.]+)`).FindStringSubmatch(string(demo.Out.Contents()))
			Expect(row).NotTo(BeEmpty())
			return testkit.Must(strconv.ParseFloat(row[1], 64))(GinkgoT()), testkit.Must(strconv.ParseFloat(row[2], 64))(GinkgoT())
		}
		_, neutral := accuracies("Neutral")
		Expect(neutral).To(BeNumerically(">=", 35))
		validation, heldOut := accuracies("HeldOutShapeColor")
		Expect(validation - heldOut).To(BeNumerically(">=", 10))
	})

	It("leaves nothing behind after Ctrl-C", func() {
		Eventually(demo.Out).Should(gbytes.Say("quickstart created"))
		Eventually(demo.Err).Should(gbytes.Say(" on .*: epoch"))
		pressCtrlC(demo)
		Expect(demo.ExitCode()).NotTo(BeZero())
	})
})

var _ = It("The demo without root says so, and runs the same file with no cluster", func() {
	checkout := scratchCheckout()
	for _, built := range []string{"bin", ".tools"} {
		Expect(os.Symlink(testkit.Path(built), filepath.Join(checkout, built))).To(Succeed())
	}
	// In a user namespace of its own, the demo is nobody, but can still read this checkout.
	command := exec.Command("unshare", "--user", testkit.Path("hack", "demo.sh"))
	command.Dir = checkout
	Expect(command.CombinedOutput()).To(MatchRegexp(`(?s)^No cluster here: .*root.*\nNeutral +wren +\d.*\nHeldOutShapeColor +wren +\d`))
})

func pressCtrlC(session *gexec.Session) {
	Expect(syscall.Kill(-session.Command.Process.Pid, syscall.SIGINT)).To(Succeed())
	Eventually(session).Should(gexec.Exit())
}

// leftovers lists the demo's folders, and the processes that run programs of this checkout or its images.
func leftovers() []string {
	found, _ := filepath.Glob(testkit.Path(".tools", "demo-*")) // both patterns are valid
	processes, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, process := range processes {
		line, _ := os.ReadFile(process) // it may have just ended
		if strings.HasPrefix(string(line), testkit.Path()+"/") || strings.HasPrefix(string(line), "/opt/pgmbench/") {
			found = append(found, string(line))
		}
	}
	return found
}

//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"k8s.io/apimachinery/pkg/util/wait"
)

const namespaces = syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID | syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC

func check() error {
	if os.Geteuid() != 0 {
		return errors.New("a local cluster needs root")
	}
	probe := exec.Command("/proc/self/exe", "--version")
	probe.SysProcAttr = &syscall.SysProcAttr{Cloneflags: namespaces}
	if err := probe.Run(); err != nil {
		return fmt.Errorf("this machine does not allow new namespaces: %w", err)
	}
	groups, _ := filepath.Glob("/sys/fs/cgroup/*/cgroup.procs") // the pattern is valid
	if !slices.ContainsFunc(groups, func(path string) bool { return unix.Access(path, unix.W_OK) == nil }) {
		return errors.New("this machine does not allow new cgroups")
	}
	return nil
}

func (c cluster) up(ctx context.Context, nodes int) (err error) {
	if nodes < 1 || nodes > mostNodes {
		return fmt.Errorf("--nodes must be from 1 to %d", mostNodes)
	}
	if err := check(); err != nil {
		return err
	}
	if c.pid() == 0 {
		say("Starting a cluster in %s", c.dir)
		defer func() {
			if err != nil {
				err = errors.Join(fmt.Errorf("%w; see the logs in %s", err, c.path("logs")), c.stop())
			}
		}()
		if err := c.start(nodes); err != nil {
			return err
		}
	}
	for _, n := range c.nodes() {
		if err := c.await(ctx, "containerd", func() *exec.Cmd { return c.ctr(ctx, n, "version") }); err != nil {
			return err
		}
	}
	if err := c.load(ctx, c.nodes(), c.pauseImage, c.checkout().operatorImage, c.checkout().trainerImage); err != nil {
		return err
	}
	kubectl := func(arguments ...string) func() *exec.Cmd {
		return func() *exec.Cmd {
			return exec.CommandContext(ctx, c.tool("kubernetes/bin/kubectl"),
				append([]string{"--kubeconfig", c.path("kubeconfig"), "--cache-dir", c.path("cache")}, arguments...)...)
		}
	}
	for _, n := range c.nodes() {
		if err := c.await(ctx, "the node "+n.name(), kubectl("wait", "node/"+n.name(), "--for=condition=Ready", "--timeout=2s")); err != nil {
			return err
		}
	}
	return c.await(ctx, "the controllers", kubectl("get", "serviceaccount/default"))
}

// start leaves the first process running, with a socket of the machine's own network by which to reach the API server.
func (c cluster) start(nodes int) error {
	if err := c.down(); err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	defer listener.Close()
	socket, err := listener.File()
	if err != nil {
		return err
	}
	defer socket.Close()
	if err := c.writeSettings(listener.Addr().String(), nodes); err != nil {
		return err
	}
	first, err := c.logged("node", c.tool("cluster"), "node", c.dir)
	if err != nil {
		return err
	}
	first.ExtraFiles, first.SysProcAttr = []*os.File{socket}, &syscall.SysProcAttr{Cloneflags: namespaces, Setsid: true}
	// Nothing else of the caller's, such as a proxy, may reach the components.
	first.Env = []string{"PATH=" + c.tool("containerd") + ":" + c.tool("node/bin") + ":/usr/sbin:/usr/bin:/sbin:/bin"}
	if err := first.Start(); err != nil {
		return err
	}
	return os.WriteFile(c.path("pid"), []byte(strconv.Itoa(first.Process.Pid)), 0o600)
}

func (c cluster) logged(name, program string, arguments ...string) (*exec.Cmd, error) {
	log, err := os.Create(c.path("logs", name+".log"))
	command := exec.Command(program, arguments...)
	command.Stdout, command.Stderr = log, log
	return command, err
}

func (c cluster) await(ctx context.Context, what string, probe func() *exec.Cmd) error {
	var said []byte
	err := wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, 3*time.Minute, true, func(context.Context) (bool, error) {
		var err error
		if said, err = probe().CombinedOutput(); c.pid() == 0 {
			said, _ = os.ReadFile(c.path("logs", "node.log")) // only to explain
			return false, errors.New("the cluster stopped")
		}
		return err == nil, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for %s: %w: %s", what, err, strings.TrimSpace(string(said)))
	}
	return nil
}

// pid is that of the cluster's first process, or 0. A number that another process has since taken does not count.
func (c cluster) pid() int {
	text, _ := os.ReadFile(c.path("pid")) // without it, there is no process
	commandLine, _ := os.ReadFile("/proc/" + string(text) + "/cmdline")
	pid, _ := strconv.Atoi(string(text))
	if !strings.HasSuffix(string(commandLine), "\x00node\x00"+c.dir+"\x00") {
		return 0
	}
	return pid
}

func (c cluster) down() error {
	if _, err := os.Stat(c.path("kubelet.yaml")); errors.Is(err, os.ErrNotExist) {
		return nil // it is not a cluster's folder, so not ours to remove
	} else if err != nil {
		return err
	}
	return errors.Join(c.stop(), os.RemoveAll(c.dir))
}

func (c cluster) stop() error {
	pid := c.pid()
	if pid == 0 {
		return nil
	}
	var containers []string
	for _, n := range c.nodes() {
		found, _ := filepath.Glob(c.inside(n.run() + "/containerd/io.containerd.runtime.v2.task/k8s.io/*")) // the pattern is valid
		containers = append(containers, found...)
	}
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return err
	}
	defer unix.Close(process)
	if err := unix.PidfdSendSignal(process, unix.SIGKILL, nil, 0); err != nil {
		return err
	}
	// The first process of a PID namespace ends last.
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		_, err = unix.Poll([]unix.PollFd{{Fd: int32(process), Events: unix.POLLIN}}, 60_000)
	}
	for _, container := range containers {
		for _, parent := range []string{"/sys/fs/cgroup/k8s.io", "/sys/fs/cgroup/*/k8s.io"} {
			groups, _ := filepath.Glob(filepath.Join(parent, filepath.Base(container)))
			for _, group := range groups {
				_, _ = os.Remove(group), os.Remove(filepath.Dir(group)) // the kernel refuses while one is in use
			}
		}
	}
	return err
}

// inside gives a path of the cluster's own mounts.
func (c cluster) inside(path string) string { return fmt.Sprintf("/proc/%d/root%s", c.pid(), path) }

func (c cluster) ctr(ctx context.Context, n node, arguments ...string) *exec.Cmd {
	return exec.CommandContext(ctx, c.tool("containerd/ctr"),
		append([]string{"--address", c.inside(n.run() + "/containerd/containerd.sock"), "--namespace", "k8s.io"}, arguments...)...)
}

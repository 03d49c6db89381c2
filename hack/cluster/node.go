//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/vishvananda/netlink"
)

// controlPlane is the first process of node 0, and so of the cluster.
func (c cluster) controlPlane() error {
	socket := os.NewFile(3, "listener")
	listener, err := net.FileListener(socket)
	if err := errors.Join(err, socket.Close()); err != nil {
		return err
	}
	if err := c.setUp(0, node(0).uplink()+"/24", serviceIP+"/32"); err != nil {
		return err
	}
	go forward(listener)
	for _, n := range c.nodes()[1:] {
		if err := c.startWorker(n); err != nil {
			return fmt.Errorf("starting %s: %w", n.name(), err)
		}
	}
	return c.supervise(0)
}

// worker is the first process of any other node.
func (c cluster) worker(n node) error {
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		return err
	}
	if err := c.setUp(n); err != nil {
		return err
	}
	if err := n.joinNetwork(); err != nil {
		return err
	}
	return c.supervise(n)
}

// setUp prepares a node's namespaces. Its bridge gets the further addresses too.
func (c cluster) setUp(n node, addresses ...string) error {
	if os.Getpid() != 1 {
		return errors.New("only up may start this, in namespaces of its own")
	}
	return errors.Join(syscall.Sethostname([]byte(n.name())), c.mount(n), setUpNetwork(n, addresses))
}

// supervise starts a node's components, and returns when one of them ends.
func (c cluster) supervise(n node) error {
	names := map[int]string{}
	for _, line := range c.components(n) {
		name := filepath.Base(line[0])
		command, err := c.logged(n.own(name), line[0], line[1:]...)
		if err == nil {
			err = command.Start()
		}
		if err != nil {
			return err
		}
		if names[command.Process.Pid] = name; name == "kubelet" {
			go muteOnSignal(command.Process)
		}
	}
	// As the first process, this one also inherits and reaps the containers' shims.
	for {
		var status syscall.WaitStatus
		if pid, _ := syscall.Wait4(-1, &status, 0, nil); names[pid] != "" {
			return fmt.Errorf("%s ended with code %d", names[pid], status.ExitStatus())
		}
	}
}

func muteOnSignal(kubelet *os.Process) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, muteSignal, unmuteSignal)
	for received := range signals {
		_ = kubelet.Signal(map[os.Signal]os.Signal{muteSignal: syscall.SIGSTOP, unmuteSignal: syscall.SIGCONT}[received]) // if it has ended, so does the node
	}
}

// mount puts scratch space where the components write, and plain files over the settings that the kubelet would change.
func (c cluster) mount(n node) (err error) {
	mount := func(source, target, kind string, flags uintptr) {
		if err != nil {
			return
		}
		if cause := syscall.Mount(source, target, kind, flags, ""); cause != nil {
			err = fmt.Errorf("mounting %s: %w", target, cause)
		}
	}
	mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE)
	mount("proc", "/proc", "proc", 0)
	for _, dir := range []string{"/run", "/var/log", "/var/lib"} {
		if strings.HasPrefix(c.dir, dir+"/") || strings.HasPrefix(c.tools, dir+"/") {
			return fmt.Errorf("the cluster hides %s, so the checkout must be elsewhere", dir)
		}
		if dir == "/run" && n > 0 {
			mount(n.run(), dir, "", syscall.MS_BIND)
		} else {
			mount("tmpfs", dir, "tmpfs", 0)
		}
	}
	mount("", "/", "", syscall.MS_REC|syscall.MS_SHARED)
	for _, setting := range []string{
		"vm/overcommit_memory", "vm/panic_on_oom", "kernel/panic", "kernel/panic_on_oops", "kernel/keys/root_maxkeys", "kernel/keys/root_maxbytes",
	} {
		plain := filepath.Join("/run", filepath.Base(setting))
		err = errors.Join(err, os.WriteFile(plain, []byte("0\n"), 0o644))
		mount(plain, "/proc/sys/"+setting, "", syscall.MS_BIND)
	}
	return err
}

// setUpNetwork makes the pods' bridge. That of node 0 has the address of the kubernetes Service, so no kube-proxy is needed.
func setUpNetwork(n node, addresses []string) error {
	bridge := &netlink.Bridge{LinkAttrs: netlink.LinkAttrs{Name: bridgeName, HardwareAddr: net.HardwareAddr{2, 0, 0, 0, byte(n), 1}}}
	loopback, err := netlink.LinkByName("lo")
	if err != nil {
		return err
	}
	err = errors.Join(netlink.LinkSetUp(loopback), netlink.LinkAdd(bridge), netlink.LinkSetUp(bridge))
	for _, text := range append([]string{n.ip() + "/24"}, addresses...) { // the CNI plugin wants its own first
		address, _ := netlink.ParseAddr(text) // all are well formed
		err = errors.Join(err, netlink.AddrAdd(bridge, address))
	}
	// This setting belongs to the network namespace.
	return errors.Join(err, os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0o644))
}

// forward joins connections from the machine's network to the API server in the cluster's.
func forward(listener net.Listener) {
	for {
		outside, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer outside.Close()
			inside, err := net.Dial("tcp", "127.0.0.1:443")
			if err != nil {
				return
			}
			go func() {
				defer inside.Close()
				_, _ = io.Copy(inside, outside) // either end may hang up
			}()
			_, _ = io.Copy(outside, inside)
		}()
	}
}

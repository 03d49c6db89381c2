//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/vishvananda/netlink"
)

// node sets the namespaces up, starts the components, and returns when one of them ends.
func (c cluster) node(context.Context) error {
	if os.Getpid() != 1 {
		return errors.New("only up may start this, in namespaces of its own")
	}
	socket := os.NewFile(3, "listener")
	listener, err := net.FileListener(socket)
	if err := errors.Join(err, socket.Close(), syscall.Sethostname([]byte(nodeName)), c.mount(), setUpNetwork()); err != nil {
		return err
	}
	go forward(listener)

	names := map[int]string{}
	for _, line := range c.components() {
		name := filepath.Base(line[0])
		command, err := c.logged(name, line[0], line[1:]...)
		if err == nil {
			err = command.Start()
		}
		if err != nil {
			return err
		}
		names[command.Process.Pid] = name
	}
	// As the first process, this one also inherits and reaps the containers' shims.
	for {
		var status syscall.WaitStatus
		if pid, _ := syscall.Wait4(-1, &status, 0, nil); names[pid] != "" {
			return fmt.Errorf("%s ended with code %d", names[pid], status.ExitStatus())
		}
	}
}

// mount puts scratch space where the components write, and plain files over the settings that the kubelet would change.
func (c cluster) mount() (err error) {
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
		mount("tmpfs", dir, "tmpfs", 0)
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

// setUpNetwork gives the pods' bridge the address of the kubernetes Service too, so no kube-proxy is needed.
func setUpNetwork() error {
	bridge := &netlink.Bridge{LinkAttrs: netlink.LinkAttrs{Name: bridgeName, HardwareAddr: net.HardwareAddr{2, 0, 0, 0, 0, 1}}}
	loopback, err := netlink.LinkByName("lo")
	if err != nil {
		return err
	}
	err = errors.Join(netlink.LinkSetUp(loopback), netlink.LinkAdd(bridge), netlink.LinkSetUp(bridge))
	for _, text := range []string{nodeIP + "/24", serviceIP + "/32"} {
		address, _ := netlink.ParseAddr(text) // both are constants
		err = errors.Join(err, netlink.AddrAdd(bridge, address))
	}
	return err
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

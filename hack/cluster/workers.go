//go:build linux

package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

// A node is known by its number. Node 0 also runs the control plane, and the others have namespaces inside its own.
type node int

const mostNodes = 8

// workersRun holds each further node's /run, so that it can be reached from outside.
const workersRun = "/run/nodes"

func (n node) name() string {
	if n == 0 {
		return "pgmbench"
	}
	return fmt.Sprint("pgmbench-", int(n))
}

// own tells the node's files from those of the others.
func (n node) own(name string) string { return name + strings.TrimPrefix(n.name(), "pgmbench") }

// ip is the node's address, which is also that of its pods' bridge.
func (n node) ip() string     { return fmt.Sprintf("10.244.%d.1", n) }
func (n node) subnet() string { return fmt.Sprintf("10.244.%d.0/24", n) }

// uplink is the node's address on the network that joins the nodes.
func (n node) uplink() string { return fmt.Sprintf("10.245.0.%d", n+1) }

// run is the node's /run, as node 0 sees it.
func (n node) run() string {
	if n == 0 {
		return "/run"
	}
	return filepath.Join(workersRun, n.name())
}

// nodes lists those that the cluster was started with.
func (c cluster) nodes() (all []node) {
	for n := range node(mostNodes) {
		if _, err := os.Stat(c.path(n.own("cni"))); err == nil {
			all = append(all, n)
		}
	}
	return all
}

const uplinkName = "uplink"

// startWorker runs in node 0. The worker waits for the end of its standard input, by when it has its network.
func (c cluster) startWorker(n node) error {
	worker, err := c.logged(n.own("node"), c.tool("cluster"), "worker", c.dir, strconv.Itoa(int(n)))
	if err != nil {
		return err
	}
	worker.SysProcAttr = &syscall.SysProcAttr{Cloneflags: namespaces}
	ready, err := worker.StdinPipe()
	if err := errors.Join(err, os.MkdirAll(n.run(), 0o755)); err != nil {
		return err
	}
	defer ready.Close()
	if err := worker.Start(); err != nil {
		return err
	}
	bridge, err := netlink.LinkByName(bridgeName)
	if err != nil {
		return err
	}
	cable := &netlink.Veth{
		LinkAttrs: netlink.LinkAttrs{Name: n.name(), MasterIndex: bridge.Attrs().Index},
		PeerName:  uplinkName, PeerNamespace: netlink.NsPid(worker.Process.Pid),
	}
	_, pods, _ := net.ParseCIDR(n.subnet()) // it is well formed
	return errors.Join(netlink.LinkAdd(cable), netlink.LinkSetUp(cable), netlink.RouteAdd(&netlink.Route{Dst: pods, Gw: net.ParseIP(n.uplink())}),
		os.WriteFile(filepath.Join(n.run(), "pid"), []byte(strconv.Itoa(worker.Process.Pid)), 0o600))
}

// joinNetwork runs in a worker.
func (n node) joinNetwork() error {
	uplink, err := netlink.LinkByName(uplinkName)
	if err != nil {
		return err
	}
	address, _ := netlink.ParseAddr(n.uplink() + "/24") // it is well formed
	return errors.Join(netlink.AddrAdd(uplink, address), netlink.LinkSetUp(uplink), netlink.RouteAdd(&netlink.Route{Gw: net.ParseIP(node(0).uplink())}))
}

// The signals with which a worker's kubelet is frozen and thawed. Its pods run on, as behind a broken network.
const muteSignal, unmuteSignal = unix.SIGUSR1, unix.SIGUSR2

// signalWorker reaches a worker's first process from outside the cluster.
func (c cluster) signalWorker(n node, signal unix.Signal) error {
	pid, err := os.ReadFile(c.inside(filepath.Join(workersRun, n.name(), "pid")))
	if err != nil {
		return fmt.Errorf("the cluster has no worker %d: %w", n, err)
	}
	process, err := os.Open(c.inside("/proc/" + string(pid)))
	if err != nil {
		return fmt.Errorf("the node %s is not running: %w", n.name(), err)
	}
	defer process.Close()
	return unix.PidfdSendSignal(int(process.Fd()), signal, nil, 0)
}

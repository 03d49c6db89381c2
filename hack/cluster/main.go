//go:build linux

// Command cluster runs a real Kubernetes cluster in private network, mount and PID namespaces. It needs root.
// Ending its first process ends all the others, and the machine's network, mounts and kernel settings stay as they were.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"pgmbench.io/pgmbench/internal/cli"
)

// cluster says where the cluster's files are.
type cluster struct {
	// dir holds the kubeconfig, the logs and the components' settings.
	dir string
	// tools is the checkout's .tools, which holds this program.
	tools string
}

func (c cluster) path(elements ...string) string {
	return filepath.Join(append([]string{c.dir}, elements...)...)
}

func (c cluster) tool(path string) string { return filepath.Join(c.tools, path) }

func main() {
	root := &cobra.Command{Use: "cluster"}
	// A command takes DIR, and then a node's number if its use says so.
	add := func(use, short string, run func(context.Context, cluster, node) error) *cobra.Command {
		command := &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(strings.Count(use, " ")), RunE: func(c *cobra.Command, args []string) error {
			self, selfErr := os.Executable()
			dir, dirErr := filepath.Abs(args[0])
			number, err := strconv.Atoi(append(args, "0")[1])
			if err := errors.Join(selfErr, dirErr, err); err != nil {
				return err
			}
			return run(c.Context(), cluster{dir, filepath.Dir(self)}, node(number))
		}}
		root.AddCommand(command)
		return command
	}
	var nodes int
	add("up DIR", "Start the cluster, unless it runs, and load the operator's and the trainer's images",
		func(ctx context.Context, c cluster, _ node) error { return c.up(ctx, nodes) }).Flags().IntVar(&nodes, "nodes", 1, "the number of nodes")
	add("down DIR", "Stop the cluster, and remove its folder", func(_ context.Context, c cluster, _ node) error { return c.down() })
	add("load-example DIR", "Load the image of the PyTorch example",
		func(ctx context.Context, c cluster, _ node) error { return c.load(ctx, c.nodes(), c.exampleImage) })
	add("load-released DIR", "Load the last release's images, with the tag \"released\"", func(ctx context.Context, c cluster, _ node) error {
		return c.load(ctx, c.nodes(), c.released().operatorImage, c.released().trainerImage)
	})
	add("load-gpus DIR NODE", "Load a stand-in for the CUDA trainer, which fails on that node alone", func(ctx context.Context, c cluster, broken node) (err error) {
		for _, n := range c.nodes() {
			err = errors.Join(err, c.load(ctx, []node{n}, func() (image, error) { return c.checkout().gpuImage(n != broken) }))
		}
		return err
	})
	add("tag-next DIR", "Give this checkout's images the tag \"next\" too, to upgrade to", func(ctx context.Context, c cluster, _ node) error { return c.tagNext(ctx) })
	add("kill DIR NODE", "End a node and its pods at once", func(_ context.Context, c cluster, n node) error { return c.signalWorker(n, syscall.SIGKILL) })
	add("mute DIR NODE", "Freeze a node's kubelet, while its pods run on", func(_ context.Context, c cluster, n node) error { return c.signalWorker(n, muteSignal) })
	add("unmute DIR NODE", "Let its kubelet go on", func(_ context.Context, c cluster, n node) error { return c.signalWorker(n, unmuteSignal) })
	add("node DIR", "Be the cluster's first process", func(_ context.Context, c cluster, _ node) error { return c.controlPlane() }).Hidden = true
	add("worker DIR NODE", "Be a further node's first process", func(_ context.Context, c cluster, n node) error { return c.worker(n) }).Hidden = true
	root.AddCommand(
		&cobra.Command{Use: "check", Short: "Fail, and say why, unless this machine allows containers", RunE: func(*cobra.Command, []string) error {
			return check()
		}},
		&cobra.Command{Use: "pause", Short: "Hold a pod's namespaces", Run: func(c *cobra.Command, _ []string) { <-c.Context().Done() }},
	)
	os.Exit(cli.Main(root))
}

func say(format string, arguments ...any) { fmt.Fprintf(os.Stderr, format+"\n", arguments...) }

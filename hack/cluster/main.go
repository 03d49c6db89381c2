//go:build linux

// Command cluster runs a real one-node Kubernetes cluster in private network, mount and PID namespaces. It needs root.
// Ending its first process ends all the others, and the machine's network, mounts and kernel settings stay as they were.
package main

import (
	"fmt"
	"os"
	"path/filepath"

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
	add := func(use, short string, run func(*cobra.Command, cluster) error) {
		root.AddCommand(&cobra.Command{Use: use + " DIR", Short: short, Args: cobra.ExactArgs(1), RunE: func(c *cobra.Command, args []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			dir, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			return run(c, cluster{dir, filepath.Dir(self)})
		}})
	}
	add("up", "Start the cluster, unless it runs, and load the operator's and the trainer's images",
		func(cmd *cobra.Command, c cluster) error { return c.up(cmd.Context()) })
	add("down", "Stop the cluster, and remove its folder", func(_ *cobra.Command, c cluster) error { return c.down() })
	add("load-example", "Load the image of the PyTorch example",
		func(cmd *cobra.Command, c cluster) error { return c.load(cmd.Context(), c.exampleImage) })
	add("load-released", "Load the last release's images, with the tag \"released\"", func(cmd *cobra.Command, c cluster) error {
		return c.load(cmd.Context(), c.released().operatorImage, c.released().trainerImage)
	})
	add("node", "Be the cluster's first process", func(cmd *cobra.Command, c cluster) error { return c.node(cmd.Context()) })
	root.AddCommand(
		&cobra.Command{Use: "check", Short: "Fail, and say why, unless this machine allows containers", RunE: func(*cobra.Command, []string) error {
			return check()
		}},
		&cobra.Command{Use: "pause", Short: "Hold a pod's namespaces", Run: func(c *cobra.Command, _ []string) { <-c.Context().Done() }},
	)
	os.Exit(cli.Main(root))
}

func say(format string, arguments ...any) { fmt.Fprintf(os.Stderr, format+"\n", arguments...) }

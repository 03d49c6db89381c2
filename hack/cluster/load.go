//go:build linux

package main

import (
	"archive/tar"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"testing/fstest"
)

// load makes images, and hands them to each node's containerd.
func (c cluster) load(ctx context.Context, nodes []node, recipes ...func() (image, error)) error {
	for _, recipe := range recipes {
		i, err := recipe()
		for _, n := range nodes {
			if err == nil {
				err = c.importImage(ctx, n, c.relocated(i))
			}
		}
		if err != nil {
			return fmt.Errorf("loading %s: %w", i.name, err)
		}
	}
	return nil
}

func (c cluster) importImage(ctx context.Context, n node, i image) error {
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(i.writeArchive(writer)) }()
	command := c.ctr(ctx, n, "images", "import", "-")
	command.Stdin = reader
	if said, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, said)
	}
	return nil
}

func (c cluster) tagNext(ctx context.Context) error {
	for _, n := range c.nodes() {
		for _, name := range []string{"localhost/pgmbench:", "localhost/pgmbench-trainer:", "localhost/pgmbench-trainer-cuda:"} {
			if said, err := c.ctr(ctx, n, "images", "tag", "--force", name+c.checkout().tag, name+"next").CombinedOutput(); err != nil {
				return fmt.Errorf("%w: %s", err, said)
			}
		}
	}
	return nil
}

// writeArchive writes what docker save would, with one layer that is not compressed.
func (i image) writeArchive(w io.Writer) error {
	// The layer's size must come before its bytes, and reading the files twice is quicker than keeping a copy.
	var size counter
	if err := i.writeLayer(&size); err != nil {
		return err
	}
	archive, digest := tar.NewWriter(w), sha256.New()
	if err := archive.WriteHeader(&tar.Header{Name: "layer.tar", Size: int64(size)}); err != nil {
		return err
	}
	if err := i.writeLayer(io.MultiWriter(archive, digest)); err != nil {
		return err
	}
	type object = map[string]any
	config, configErr := json.Marshal(object{
		"os": "linux", "architecture": runtime.GOARCH,
		"config": object{
			"User": "65532:65532", "Entrypoint": i.entrypoint, "Env": []string{"LD_LIBRARY_PATH=" + checkoutInImages + "/.tools/libtorch/lib"},
		},
		"rootfs": object{"type": "layers", "diff_ids": []string{fmt.Sprintf("sha256:%x", digest.Sum(nil))}},
	})
	manifest, manifestErr := json.Marshal([]object{{"Config": "config.json", "RepoTags": []string{i.name}, "Layers": []string{"layer.tar"}}})
	return errors.Join(configErr, manifestErr,
		archive.AddFS(fstest.MapFS{"config.json": {Data: config}, "manifest.json": {Data: manifest}}), archive.Close())
}

func (i image) writeLayer(w io.Writer) error {
	layer := tar.NewWriter(w)
	for _, name := range slices.Sorted(maps.Keys(i.files)) {
		if err := addFile(layer, name[1:], i.files[name]); err != nil {
			return err
		}
	}
	return layer.Close()
}

func addFile(layer *tar.Writer, name, source string) error {
	if target, err := os.Readlink(source); err == nil {
		return layer.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target})
	}
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil {
		err = layer.WriteHeader(&tar.Header{Name: name, Size: info.Size(), Mode: 0o755, ModTime: info.ModTime()})
	}
	if err == nil {
		_, err = io.Copy(layer, file)
	}
	return err
}

type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

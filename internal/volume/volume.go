// Package volume works with files on what a claim may really be: a network file system, or a bucket mounted as a folder.
package volume

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/google/renameio/v2"
)

// IsAway reports whether an error is one with which a file system says that its server does not answer.
func IsAway(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	return slices.Contains([]syscall.Errno{syscall.EIO, syscall.ESTALE, syscall.ETIMEDOUT, syscall.ENOTCONN, syscall.EHOSTDOWN}, errno)
}

// WriteFile makes a file appear whole or not at all. A mounted bucket cannot rename, but shows a file only once it is closed.
func WriteFile(path string, data []byte) error {
	err := renameio.WriteFile(path, data, 0o666, renameio.WithTempDir(filepath.Dir(path)))
	if errors.Is(err, errors.ErrUnsupported) {
		return os.WriteFile(path, data, 0o666)
	}
	return err
}

// Move renames, or where that cannot be done copies a file and removes it.
func Move(from, to string) error {
	if err := os.Rename(from, to); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	if err := errors.Join(err, target.Close()); err != nil {
		return errors.Join(err, os.Remove(to))
	}
	return os.Remove(from)
}

package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText calls read with a file, or with standard input for "-". Like kubectl, it heeds a byte-order mark.
func ReadText(path string, read func(io.Reader) error) error {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return err
		}
		defer file.Close()
	}
	return read(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
}

// Name is what to call a path of ReadText in a message.
func Name(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// knownExtensions each promise a format.
var knownExtensions = strings.Fields(`.json .jsonl .ndjson .yaml .yml .csv .tsv .xlsx .md .tex .html .htm .pdf .svg .png .jpg .jpeg .gif .webp
	.bmp .tif .tiff .raw .bin .npz .npy .parquet .arrow .h5 .hdf5 .pt .pkl .safetensors .tfrecord .zip .tar .gz .tgz .zst .bz2 .xz`)

// Extension is a path's, in lower case. A folder that exists has none.
func Extension(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return ""
	}
	return strings.ToLower(filepath.Ext(path))
}

// CheckExtension refuses an output whose name promises another format than what is written.
func CheckExtension(path, what string, fitting ...string) error {
	if extension := Extension(path); slices.Contains(knownExtensions, extension) && !slices.Contains(fitting, extension) {
		return fmt.Errorf("--out %s ends in %s, but would be %s: give it another name", path, extension, what)
	}
	return nil
}

// WriteFile calls write with a file that appears whole or not at all, or with standard output for "-".
func WriteFile(path string, write func(io.Writer) error) error {
	if path == "-" {
		return write(os.Stdout)
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() { // a pipe, device or link must not be replaced
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_TRUNC, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)),
		renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	if err = write(file); err == nil {
		err = file.CloseAtomicallyReplace()
	}
	return errors.Join(err, file.Cleanup())
}

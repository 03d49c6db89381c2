package importer

import (
	"archive/tar"
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"

	"pgmbench.io/pgmbench/internal/dataset/npz"
)

// member is a puzzle's file, loose or from an archive.
type member struct {
	// name is the path, through the archive if there is one.
	name string
	// read gives the file's bytes, and may be called on any goroutine.
	read func() ([]byte, error)
	// consumed is how many bytes of the inputs lie between the member before and the end of this one.
	consumed int64
}

var errStopped = errors.New("the reader has had enough")

// members yields every puzzle of the inputs. An archive that cannot be read ends it with a member that fails to read.
func (in inputs) members(totalBytes int64) iter.Seq[member] {
	return func(yield func(member) bool) {
		emit := func(m member) error {
			if !yield(m) {
				return errStopped
			}
			return nil
		}
		for _, name := range in.names {
			path := filepath.Join(in.root, name)
			var err error
			if in.archives {
				err = readArchive(path, emit)
			} else {
				err = emit(member{path, func() ([]byte, error) { return ReadFile(path) }, totalBytes / int64(len(in.names))})
			}
			if err != nil {
				if !errors.Is(err, errStopped) {
					yield(member{name: path, read: func() ([]byte, error) { return nil, err }})
				}
				return
			}
		}
	}
}

// ReadFile reads a puzzle's file, and refuses one that is too large.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return readSized(file, info.Size())
}

func readSized(r io.Reader, size int64) ([]byte, error) {
	if size < 0 || size > npz.MaxFileBytes {
		return nil, fmt.Errorf("has %d bytes; the limit for a puzzle is %d", size, npz.MaxFileBytes)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(r, data); err != nil {
		return nil, fmt.Errorf("is cut off or damaged: %w", err)
	}
	return data, nil
}

// readArchive goes by the content, since one official .tar.gz is a plain tar.
func readArchive(path string, emit func(member) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	raw := &counter{Reader: file}
	buffered := bufio.NewReaderSize(raw, 1<<18)
	start, _ := buffered.Peek(2) // a shorter file fails as a tar
	switch string(start) {
	case "PK":
		return readZip(file, emit)
	case "\x1f\x8b":
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return fmt.Errorf("is cut off or damaged: %w", err)
		}
		return readTar(path, unzipped, raw, emit)
	default:
		return readTar(path, buffered, raw, emit)
	}
}

func readTar(path string, r io.Reader, raw *counter, emit func(member) error) error {
	stream := &counter{Reader: r}
	archive := tar.NewReader(stream)
	for reported := int64(0); ; {
		if _, err := io.Copy(io.Discard, archive); err != nil {
			return fmt.Errorf("is cut off or damaged: %w", err)
		}
		before := stream.bytes
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && stream.bytes-before < 1024:
			// The tar reader takes a cut between two members for the end.
			return errors.New("is cut off: it lacks the end mark of a tar archive")
		case errors.Is(err, io.EOF):
			if _, err := io.Copy(io.Discard, stream); err != nil { // gzip's checksum comes last
				return fmt.Errorf("is cut off or damaged: %w", err)
			}
			return nil
		case err != nil:
			return fmt.Errorf("is cut off or damaged, or is not a tar or zip archive: %w", err)
		case isStray(header.Name) || !isPuzzle(header.Name):
			continue
		}
		data, err := readSized(archive, header.Size)
		if header.Typeflag != tar.TypeReg {
			err = errors.New("is a link or a special file: make the archive with tar --dereference --hard-dereference")
		}
		if err := emit(member{inArchive(path, header.Name), func() ([]byte, error) { return data, err }, raw.bytes - reported}); err != nil {
			return err
		}
		reported = raw.bytes
	}
}

// maxZipMembers bounds the directory of a zip archive, which is held in memory. RAVEN's has 140,000 members.
const maxZipMembers = 500_000

func readZip(file *os.File, emit func(member) error) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// A member's entry in the directory takes about 100 bytes.
	directory := &limitedReaderAt{file, maxZipMembers * 100}
	archive, err := zip.NewReader(directory, info.Size())
	if err != nil {
		return fmt.Errorf("cannot be read as a zip archive, and may be cut off: %w", err)
	}
	directory.left = 1 << 62
	for _, entry := range archive.File {
		if isStray(entry.Name) || !isPuzzle(entry.Name) {
			continue
		}
		var data []byte
		r, err := entry.Open()
		if err == nil {
			data, err = readSized(r, int64(entry.UncompressedSize64))
			err = errors.Join(err, r.Close())
		}
		if err := emit(member{inArchive(file.Name(), entry.Name), func() ([]byte, error) { return data, err }, int64(entry.CompressedSize64)}); err != nil {
			return err
		}
	}
	return nil
}

func inArchive(archive, name string) string { return archive + "/" + strings.TrimPrefix(name, "./") }

type counter struct {
	io.Reader
	bytes int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += int64(n)
	return n, err
}

type limitedReaderAt struct {
	io.ReaderAt
	left int64
}

func (l *limitedReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	if l.left -= int64(len(p)); l.left < 0 {
		return 0, fmt.Errorf("it has more than about %d members: unpack it first", maxZipMembers)
	}
	return l.ReaderAt.ReadAt(p, offset)
}

// Package storage keeps a run's files in a folder or a bucket. A file appears whole or not at all.
package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"slices"
	"syscall"
	"time"

	"pgmbench.io/pgmbench/internal/contract"
)

// probeTimeout bounds the check of the storage, so that an endpoint that never answers fails early too.
const probeTimeout = 20 * time.Second

// files is a folder or a part of a bucket.
type files interface {
	Write(ctx context.Context, name string, data []byte) error
	// Read fails with fs.ErrNotExist if the file is not there.
	Read(ctx context.Context, name string) ([]byte, error)
	// Delete removes a file, if it is there.
	Delete(ctx context.Context, name string) error
	// List gives the names at the top level that begin with prefix, in order.
	List(ctx context.Context, prefix string) ([]string, error)
	move(ctx context.Context, from, to string) error
	close() error
}

// Store holds one run's files.
type Store struct{ files }

// Open reaches the task's storage, and checks that it can be written. It returns nil if the task has none.
func Open(ctx context.Context, task *contract.Task) (*Store, error) {
	if task.StorageURL == "" {
		return nil, nil
	}
	probing, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	opened, err := open(probing, task.StorageURL, task.StoragePrefix)
	s := &Store{opened}
	if err == nil {
		err = s.probe(probing)
	}
	if err == nil {
		return s, nil
	}
	err = fmt.Errorf("the storage at %s cannot be used: %w", task.StorageURL, err)
	if isRefusal(err) {
		err = contract.Permanent(contract.ReasonStorage, err)
	}
	return nil, err
}

// isRefusal tells a wrong key, bucket or permission from an outage, which may pass.
func isRefusal(err error) bool {
	var reply interface{ HTTPStatusCode() int }
	if errors.As(err, &reply) {
		return slices.Contains([]int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, reply.HTTPStatusCode())
	}
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

func open(ctx context.Context, address, prefix string) (files, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	if u.Scheme == "file" {
		return folder(path.Join(u.Path, prefix)), nil
	}
	return openBucket(ctx, *u, prefix)
}

const probePrefix = ".probe-"

func (s *Store) probe(ctx context.Context) error {
	name := probePrefix + rand.Text()
	if err := s.Write(ctx, name, []byte("pgmbench")); err != nil {
		return err
	}
	return s.Delete(ctx, name)
}

// Close releases the connection. A nil store needs none.
func (s *Store) Close() error {
	if s == nil {
		return nil
	}
	return s.close()
}

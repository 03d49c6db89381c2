// Package storage keeps a run's files in a folder or a bucket. A file appears whole or not at all.
package storage

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	_ "gocloud.dev/blob/s3blob" // registers s3://
	"gocloud.dev/gcerrors"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/contract"
)

// The files of a finished run.
const (
	ResultFile  = "result.json"
	MetricsFile = "metrics.json"
	WeightsFile = "weights.safetensors"
)

// probeTimeout bounds the check of the storage, so that an endpoint that never answers fails early too.
const probeTimeout = 20 * time.Second

// Store holds one run's files.
type Store struct{ bucket *blob.Bucket }

// Open reaches the task's storage, and checks that it can be written. It returns nil if the task has none.
func Open(ctx context.Context, task *contract.Task) (*Store, error) {
	if task.StorageURL == "" {
		return nil, nil
	}
	probing, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	bucket, err := openBucket(probing, task.StorageURL, task.StoragePrefix)
	s := &Store{bucket}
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

func openBucket(ctx context.Context, address, prefix string) (*blob.Bucket, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	if u.Scheme == fileblob.Scheme {
		// Temporary files must be on the same volume, for the rename to be atomic.
		return fileblob.OpenBucket(path.Join(u.Path, prefix), &fileblob.Options{
			CreateDir: true, NoTempDir: true, Metadata: fileblob.MetadataDontWrite,
		})
	}
	prefix, u.Path = strings.TrimPrefix(path.Join(u.Path, prefix), "/")+"/", ""
	bucket, err := blob.OpenBucket(ctx, u.String())
	if err != nil {
		return nil, err
	}
	return blob.PrefixedBucket(bucket, prefix), nil
}

func (s *Store) probe(ctx context.Context) error {
	name := ".probe-" + rand.Text()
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
	return s.bucket.Close()
}

// Write stores a file.
func (s *Store) Write(ctx context.Context, name string, data []byte) error {
	return s.bucket.WriteAll(ctx, name, data, &blob.WriterOptions{ContentType: "application/octet-stream"})
}

// Read fetches a file.
func (s *Store) Read(ctx context.Context, name string) ([]byte, error) {
	return s.bucket.ReadAll(ctx, name)
}

// Delete removes a file, if it is there.
func (s *Store) Delete(ctx context.Context, name string) error {
	if err := s.bucket.Delete(ctx, name); gcerrors.Code(err) != gcerrors.NotFound {
		return err
	}
	return nil
}

// List gives the names that begin with prefix, in order.
func (s *Store) List(ctx context.Context, prefix string) ([]string, error) {
	var names []string
	for token := blob.FirstPageToken; len(token) > 0; {
		page, next, err := s.bucket.ListPage(ctx, token, 1000, &blob.ListOptions{Prefix: prefix})
		if err != nil {
			return nil, err
		}
		for _, object := range page {
			names = append(names, object.Key)
		}
		token = next
	}
	slices.Sort(names)
	return names, nil
}

// Metrics is the readable record of a finished run.
type Metrics struct {
	Format   int                  `json:"format"`
	Settings v1alpha1.RunSettings `json:"settings"`
	// Result has a point of the curve for every epoch.
	Result *v1alpha1.RunResult `json:"result"`
}

// WriteResult stores the metrics, and last the result, which marks the run as finished.
func (s *Store) WriteResult(ctx context.Context, task *contract.Task, result *contract.Result, curve []v1alpha1.CurvePoint) error {
	full := result.Expand()
	full.Curve = curve
	metrics, err := json.MarshalIndent(Metrics{contract.Format, task.RunSettings, full}, "", "  ")
	if err != nil {
		return err
	}
	outcome, err := contract.Outcome{Result: result}.Encode()
	if err != nil {
		return err
	}
	if err := s.Write(ctx, MetricsFile, metrics); err != nil {
		return err
	}
	return s.Write(ctx, ResultFile, outcome)
}

// FinishedResult gives the stored result of the run on this very data, or nil if there is none.
func (s *Store) FinishedResult(ctx context.Context, task *contract.Task, fingerprint string) (*contract.Result, error) {
	text, err := s.Read(ctx, ResultFile)
	if gcerrors.Code(err) == gcerrors.NotFound {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	outcome, err := contract.ParseOutcome(string(text))
	switch {
	case errors.Is(err, contract.ErrNewerFormat):
		return nil, contract.Permanent(contract.ReasonStorage, fmt.Errorf("the stored run cannot be read: %w", err))
	case err != nil || outcome.Result == nil || outcome.Result.Check(task.Data) != nil:
		contract.Log.Warn("the stored result is damaged, so the run is trained again")
	case outcome.Result.DataFingerprint != fingerprint:
		contract.Log.Warn("the stored result is of other data, so the run is trained again")
	default:
		contract.Log.Info("found the finished result in storage")
		return outcome.Result, nil
	}
	return nil, nil
}

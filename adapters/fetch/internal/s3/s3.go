// Package s3 reads s3a: URLs with the site's credentials.
package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/internal/webclient"
)

// Scheme is s3a.
type Scheme struct {
	settings source.Settings
	web      webclient.Options

	mu      sync.Mutex
	buckets map[string]*bucket
}

// New returns a Scheme.
func New(settings source.Settings, web webclient.Options) *Scheme {
	return &Scheme{settings: settings, web: web, buckets: map[string]*bucket{}}
}

// Open implements [source.Scheme]. As in Hadoop, whatever the site's credentials can read may be PUBLIC.
func (s *Scheme) Open(ctx context.Context, request source.Request) (source.Node, error) {
	b, err := s.bucket(request.Authority)
	if err != nil {
		return nil, err
	}
	key := strings.TrimPrefix(path.Clean(request.Path), "/")
	if !path.IsAbs(request.Path) {
		key = path.Join("user", request.User, key)
	}
	object, err := b.openObject(ctx, key)
	if !errors.Is(err, fs.ErrNotExist) {
		return object, err
	}
	// A directory is only a prefix of keys, and has no time to compare.
	d := b.newDirectory(ctx, key, request.Modified)
	if exists, err := d.load(); err != nil {
		return nil, err
	} else if !exists {
		return nil, fs.ErrNotExist
	}
	return d, nil
}

func (s *Scheme) bucket(name string) (*bucket, error) {
	if s3utils.CheckValidBucketName(name) != nil || strings.Contains(name, ":") {
		return nil, fmt.Errorf("%q is not the name of a bucket", name)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.buckets[name] == nil {
		b, err := newBucket(name, s.settings, s.web)
		if err != nil {
			return nil, err
		}
		s.buckets[name] = b
	}
	return s.buckets[name], nil
}

// explain leaves out a server's own message, which may quote a credential, since tenants read these errors.
func explain(err error) error {
	answer, answered := errors.AsType[minio.ErrorResponse](err)
	switch {
	case !answered:
		return webclient.Cause(err)
	case answer.Code == minio.NoSuchKey:
		return fs.ErrNotExist
	case answer.Code == minio.NoSuchBucket:
		return errors.New("the bucket does not exist")
	case answer.StatusCode == http.StatusPreconditionFailed:
		return source.ErrChanged
	case answer.StatusCode == http.StatusForbidden:
		return fmt.Errorf("%w by the store (%.60q)", fs.ErrPermission, answer.Code)
	case answer.StatusCode == 0:
		return fmt.Errorf("the store's answer is not valid: %.200q", answer.Message)
	default:
		return fmt.Errorf("the store answered %d %s (%.60q)", answer.StatusCode, http.StatusText(answer.StatusCode), answer.Code)
	}
}

// Package s3 is the bucket of s3a: and s3: URLs.
package s3

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/objects/bucket"
	"bobbin/adapters/internal/webclient"
)

type store struct {
	name     string
	client   *minio.Core
	settings fsconf.Settings
	verifies bool
}

// Open returns the bucket of that name.
func Open(scheme, name string, site fsconf.Settings, web webclient.Options) (bucket.Bucket, error) {
	if s3utils.CheckValidBucketName(name) != nil || strings.Contains(name, ":") {
		return nil, fmt.Errorf("%q is not the name of a bucket", name)
	}
	settings := settingsOf(scheme, name, site)
	endpoint, err := endpointOf(settings)
	if err != nil {
		return nil, err
	}
	provider, err := chooseCredentials(settings, site.Under("env."), web)
	if err != nil {
		return nil, err
	}
	web.Proxy = proxyOf(settings)
	s := &store{name: name, settings: settings, verifies: settings.Bool("checksum.validation", true)}
	s.client, err = minio.NewCore(endpoint.Host, &minio.Options{
		Creds: credentials.New(provider), Secure: endpoint.Scheme == "https", Transport: webclient.New(web), MaxRetries: bucket.Attempts,
		Region: settings.Get("endpoint.region"), BucketLookup: lookupOf(name, endpoint, settings),
	})
	if err != nil {
		return nil, errBadEndpoint
	}
	s.client.SetS3EnableDualstack(false) // private networks often route only the usual names
	return s, nil
}

func (s *store) List(ctx context.Context, prefix string) iter.Seq2[bucket.Object, error] {
	return func(yield func(bucket.Object, error) bool) {
		for found := range s.client.ListObjectsIter(ctx, s.name, minio.ListObjectsOptions{Prefix: prefix, FetchOwner: new(false)}) {
			if !yield(describe(found.Key, found), explain(found.Err)) {
				return
			}
		}
		if ctx.Err() != nil { // the library ends a cancelled listing as if it were whole
			yield(bucket.Object{}, context.Cause(ctx))
		}
	}
}

func (s *store) Remove(ctx context.Context, key string) error {
	return explain(s.client.RemoveObject(ctx, s.name, key, minio.RemoveObjectOptions{}))
}

func explain(err error) error {
	answer, answered := errors.AsType[minio.ErrorResponse](err)
	switch {
	case err == nil:
		return nil
	case !answered:
		return webclient.Cause(err)
	case answer.Code == minio.NoSuchBucket:
		return bucket.ErrNoBucket
	case answer.Code == minio.NoSuchUpload:
		return errors.New("the store has dropped the upload")
	case answer.StatusCode == 0:
		return fmt.Errorf("the store's answer is not valid: %.200q", answer.Message)
	default:
		return bucket.Refusal(answer.StatusCode, answer.Code)
	}
}

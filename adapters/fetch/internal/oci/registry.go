package oci

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	spec "github.com/opencontainers/image-spec/specs-go/v1"
	"golang.org/x/sync/errgroup"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"
	"oras.land/oras-go/v2/registry/remote/retry"

	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/internal/webclient"
	"bobbin/domain"
	"bobbin/domain/images"
)

const (
	checksAtOnce  = 8
	manifestTypes = spec.MediaTypeImageManifest + "," + spec.MediaTypeImageIndex +
		",application/vnd.docker.distribution.manifest.v2+json,application/vnd.docker.distribution.manifest.list.v2+json"
)

// Registry is one repository, as one job's credentials reach it. It keeps no token for another's use.
type Registry struct {
	ctx                       context.Context
	client                    *auth.Client
	host, repository, version string
	scheme                    string
	mayBePlain, anonymous     bool
}

// NewRegistry takes the "auth" of a config.json, or none. If it may be plain, it uses HTTP once the server has answered TLS with that.
func NewRegistry(ctx context.Context, transport http.RoundTripper, image images.Reference, encodedAuth string, mayBePlain bool) (*Registry, error) {
	credential, err := decodeAuth(encodedAuth)
	r := &Registry{ctx: ctx, host: apiHost(image.Host), scheme: "https", mayBePlain: mayBePlain, anonymous: encodedAuth == ""}
	r.repository, r.version = image.Split()
	r.client = &auth.Client{
		Client:     &http.Client{Transport: &retry.Transport{Base: transport, Policy: whenBusy}},
		Header:     http.Header{"User-Agent": {"bobbin"}},
		Credential: auth.StaticCredential(r.host, credential), Cache: auth.NewCache(),
	}
	return r, err
}

func isBusy(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

// whenBusy leaves a registry that is silent or down to fail at once, since containers wait.
func whenBusy() retry.Policy {
	return &retry.GenericPolicy{
		Retryable: func(response *http.Response, err error) (bool, error) {
			return err == nil && isBusy(response.StatusCode), err
		},
		Backoff: retry.DefaultBackoff, MinWait: 200 * time.Millisecond, MaxWait: 3 * time.Second, MaxRetry: 3,
	}
}

// Parts implements [Origin]. A manifest can list any digest, so the repository must also admit to each blob.
func (r *Registry) Parts() ([]string, error) {
	parts, err := readParts(r.openManifest, r.version)
	if err != nil {
		return nil, err
	}
	var checks errgroup.Group
	checks.SetLimit(checksAtOnce)
	for _, digest := range slices.Compact(slices.Sorted(slices.Values(parts))) {
		checks.Go(func() error {
			response, err := r.ask(http.MethodHead, "blobs/"+digest, http.Header{})
			if err != nil {
				return fmt.Errorf("%s: %w", digest, err)
			}
			return response.Body.Close()
		})
	}
	return parts, checks.Wait()
}

func (r *Registry) openManifest(name string) (io.ReadCloser, error) {
	response, err := r.ask(http.MethodGet, "manifests/"+name, http.Header{"Accept": {manifestTypes}})
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

// Open implements [Origin].
func (r *Registry) Open(digest string, meter Meter) (Blob, error) {
	response, err := r.ask(http.MethodGet, "blobs/"+digest, http.Header{}) //nolint:bodyclose // the blob does
	if err != nil {
		return Blob{}, err
	}
	stream := &source.Stream{Body: response.Body, Open: func(offset int64) (io.ReadCloser, error) { return r.resume(digest, offset) }}
	return Blob{Reader: Verified(meter(stream, response.ContentLength), digest), Closer: streamCloser{stream}}, nil
}

type streamCloser struct{ stream *source.Stream }

func (c streamCloser) Close() error {
	c.stream.Close()
	return nil
}

func (r *Registry) resume(digest string, offset int64) (io.ReadCloser, error) {
	response, err := r.ask(http.MethodGet, "blobs/"+digest, http.Header{"Range": {fmt.Sprintf("bytes=%d-", offset)}})
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusPartialContent && offset > 0 {
		response.Body.Close()
		return nil, fmt.Errorf("the connection broke after %d bytes, and the registry cannot go on from there", offset)
	}
	return response.Body, nil
}

// ask returns only a success. The first call must be the only one in flight, since it settles the scheme.
func (r *Registry) ask(method, what string, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(r.ctx, method, r.scheme+"://"+r.host+"/v2/"+r.repository+"/"+what, nil)
	if err != nil {
		return nil, err
	}
	request.Header = header
	response, err := r.client.Do(request)
	if errors.Is(err, http.ErrSchemeMismatch) && r.mayBePlain && r.scheme == "https" {
		r.scheme = "http"
		return r.ask(method, what, header)
	}
	if err != nil {
		return nil, r.explain(err)
	}
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusPartialContent {
		response.Body.Close()
		return nil, r.refusal(response.StatusCode)
	}
	return response, nil
}

func (r *Registry) explain(err error) error {
	refused, isRefusal := errors.AsType[*errcode.ErrorResponse](err)
	_, isSilence := errors.AsType[*url.Error](err)
	switch {
	case isRefusal:
		return r.refusal(refused.StatusCode)
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return r.refusal(http.StatusUnauthorized)
	case errors.Is(err, http.ErrSchemeMismatch):
		return errors.New("the registry speaks plain HTTP, and bobbin.images.plain-http-registries does not list it")
	case isSilence:
		return domain.Unreachable.Mark(fmt.Errorf("the registry cannot be reached: %w", webclient.Cause(err)))
	default:
		return fmt.Errorf("the registry's answer cannot be used: %.300s", err.Error())
	}
}

func (r *Registry) refusal(status int) error {
	answer := fmt.Sprint(status, " ", strings.ToLower(http.StatusText(status)))
	denied := status == http.StatusUnauthorized || status == http.StatusForbidden
	switch {
	case denied && r.anonymous:
		return fmt.Errorf("the registry wants credentials, and the job has none for it (%s)", answer)
	case denied:
		return fmt.Errorf("the registry has refused the job's credentials (%s)", answer)
	case status == http.StatusNotFound:
		return fmt.Errorf("the registry does not have it (%s)", answer)
	case isBusy(status):
		return domain.Unreachable.Mark(fmt.Errorf("the registry cannot serve it now (%s)", answer))
	default:
		return fmt.Errorf("the registry has answered %s", answer)
	}
}

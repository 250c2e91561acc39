// Package web reads http: and https: URLs.
package web

import (
	"bobbin/adapters/internal/dfs"

	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/internal/webclient"
)

const maxRedirects = 10

// Scheme is http or https.
type Scheme struct {
	name   string
	client *http.Client
}

// New returns the Scheme of that name.
func New(name string, transport http.RoundTripper) Scheme {
	return Scheme{name: name, client: &http.Client{Transport: transport, CheckRedirect: checkRedirect}}
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return fmt.Errorf("the server redirected more than %d times", maxRedirects)
	}
	if earlier[len(earlier)-1].URL.Scheme == "https" && next.URL.Scheme != "https" {
		return errors.New("the server redirected from https to a scheme that is not secure")
	}
	next.Header.Del("Referer")
	return nil
}

// Open implements [source.Scheme].
func (s Scheme) Open(ctx context.Context, request source.Request) (source.Node, error) {
	if request.Public {
		// Hadoop refuses too. The request would be the node's, which a firewall may trust more than a tenant.
		return nil, fmt.Errorf("%w: an %s: URL has no permissions; make it PRIVATE or APPLICATION", source.ErrNotPublic, s.name)
	}
	if request.Authority == "" {
		return nil, errors.New("the URL names no host")
	}
	response, err := s.get(ctx, &url.URL{Scheme: s.name, Host: request.Authority, Path: request.Path}, nil) //nolint:bodyclose // the node's
	if err != nil {
		return nil, err
	}
	n := &source.File{Stream: source.Stream{Body: response.Body, Checksum: checksumOf(response.Header)}}
	if err := checkWhole(response); err != nil {
		n.Close()
		return nil, err
	}
	// To Hadoop's clients every URL has the time 0. Any other must be the server's.
	modified, err := http.ParseTime(response.Header.Get("Last-Modified"))
	if err != nil || request.Modified == 0 {
		modified = time.UnixMilli(0)
	}
	n.Status = dfs.Describe(path.Base(request.Path), 0o666, response.ContentLength, modified)
	if tag := response.Header.Get("ETag"); strings.HasPrefix(tag, `"`) && response.Header.Get("Accept-Ranges") == "bytes" {
		n.AllowRanges(ctx, func(ctx context.Context, offset int64) (io.ReadCloser, error) {
			return s.resume(ctx, response.Request.URL, tag, offset)
		})
	}
	return n, nil
}

func (s Scheme) get(ctx context.Context, location *url.URL, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location.String(), http.NoBody)
	if err != nil {
		return nil, webclient.Cause(err)
	}
	if header != nil {
		request.Header = header
	}
	request.Header.Set("Accept-Encoding", "identity")
	response, err := s.client.Do(request)
	if err != nil {
		return nil, webclient.Cause(err)
	}
	return response, nil
}

func checkWhole(response *http.Response) error {
	switch {
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	case response.ContentLength == source.UnknownSize && !slices.Contains(response.TransferEncoding, "chunked"):
		return errors.New("the server gives neither a length nor chunks, so a broken download would look whole")
	default:
		return nil
	}
}

func (s Scheme) resume(ctx context.Context, location *url.URL, tag string, offset int64) (io.ReadCloser, error) {
	response, err := s.get(ctx, location, http.Header{"Range": {fmt.Sprintf("bytes=%d-", offset)}, "If-Match": {tag}})
	switch {
	case err != nil:
	case response.StatusCode == http.StatusPreconditionFailed,
		response.StatusCode == http.StatusPartialContent && response.Header.Get("ETag") != tag:
		err = errors.Join(source.ErrChanged, response.Body.Close())
	case response.StatusCode != http.StatusPartialContent,
		!strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", offset)):
		err = errors.Join(fmt.Errorf("the server did not send the rest, but answered %d", response.StatusCode), response.Body.Close())
	default:
		return response.Body, nil
	}
	return nil, err
}

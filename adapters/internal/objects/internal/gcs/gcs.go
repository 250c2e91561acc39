// Package gcs is the bucket of gs: URLs, over Google Cloud Storage's JSON API.
package gcs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/objects/bucket"
	"bobbin/adapters/internal/objects/internal/rest"
	"bobbin/adapters/internal/webclient"
	"bobbin/adapters/settings/keys"
)

const keyPrefix, olderPrefix = "fs.gs.", "google.cloud."

var bucketName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{1,220}[a-z0-9]$`)
})

type store struct {
	client rest.Client
	// objects and uploads are the URLs of the bucket's two collections.
	objects, uploads string
}

// settingsOf takes the options under either prefix.
func settingsOf(site fsconf.Settings) fsconf.Settings {
	settings := site.Under(olderPrefix)
	maps.Copy(settings, site.Under(keyPrefix))
	return settings
}

// Reads reports whether a key is an option.
func Reads(key string) bool {
	return slices.Contains(keys.GoogleKeys(), strings.Replace(key, olderPrefix, keyPrefix, 1))
}

// Open returns the bucket of that name.
func Open(_, name string, site fsconf.Settings, web webclient.Options) (bucket.Bucket, error) {
	if !bucketName().MatchString(name) {
		return nil, fmt.Errorf("%q is not the name of a bucket", name)
	}
	settings := settingsOf(site)
	root, err := url.Parse(cmp.Or(settings.Get("storage.root.url"), "https://storage.googleapis.com/"))
	if err != nil || root.Scheme != "http" && root.Scheme != "https" || root.User != nil {
		return nil, errors.New(keyPrefix + "storage.root.url must be an http: or https: URL without a user")
	}
	if settings.Get("encryption.key") != "" {
		return nil, errors.New(keyPrefix + "encryption.key is not supported; give the bucket a default key in Cloud KMS")
	}
	if address := settings.Get("proxy.address"); address != "" {
		web.Proxy = &url.URL{Scheme: "http", Host: strings.TrimPrefix(strings.TrimPrefix(address, "http://"), "https://")}
		if user := settings.Get("proxy.username"); user != "" {
			web.Proxy.User = url.UserPassword(user, settings.Get("proxy.password"))
		}
	}
	sign, err := chooseCredentials(settings, site, web)
	if err != nil {
		return nil, err
	}
	service := cmp.Or(settings.Get("storage.service.path"), "storage/v1/")
	return &store{
		client:  rest.Client{Transport: webclient.New(web), Sign: sign, Explain: explain},
		objects: root.JoinPath(service, "b", name, "o").String(), uploads: root.JoinPath("upload", service, "b", name, "o").String(),
	}, nil
}

func explain(response *http.Response) error {
	var answer struct {
		Error struct{ Errors []struct{ Reason string } }
	}
	body, _ := rest.ReadBody(response)
	_ = json.Unmarshal(body, &answer)
	if len(answer.Error.Errors) == 0 {
		return bucket.Refusal(response.StatusCode, "")
	}
	return bucket.Refusal(response.StatusCode, answer.Error.Errors[0].Reason)
}

// resource is the API's description of an object.
type resource struct {
	Name       string            `json:"name"`
	Size       int64             `json:"size,string,omitempty"`
	Updated    time.Time         `json:"updated,omitzero"`
	Generation string            `json:"generation,omitempty"`
	CRC32C     []byte            `json:"crc32c,omitempty"`
	Metadata   map[string]string `json:"metadata,omitempty"`
}

func (r resource) object() bucket.Object {
	return bucket.Object{Key: r.Name, Size: r.Size, Modified: r.Updated, Version: r.Generation, Label: r.Metadata[bucket.LabelName]}
}

func (s *store) urlOf(key string) string { return s.objects + "/" + url.PathEscape(key) }

func (s *store) get(ctx context.Context, location string, into any) error {
	answer, err := s.client.Call(ctx, rest.Request{Method: http.MethodGet, URL: location})
	if err != nil {
		return err
	}
	return answer.Decode(json.Unmarshal, into)
}

func (s *store) Stat(ctx context.Context, key string) (bucket.Object, error) {
	var found resource
	err := s.get(ctx, s.urlOf(key), &found)
	return found.object(), err
}

func (s *store) Open(ctx context.Context, key string) (content bucket.Content, err error) {
	var found resource
	if err := s.get(ctx, s.urlOf(key), &found); err != nil {
		return content, err
	}
	found.Name = key
	content.Object = found.object()
	if len(found.CRC32C) == crc32.Size {
		content.Checksum = &bucket.Checksum{Name: "CRC32C", Hash: crc32.New(crc32.MakeTable(crc32.Castagnoli)), Want: found.CRC32C}
	}
	content.Body, err = s.ReadFrom(ctx, content.Object, 0)
	return content, err
}

func (s *store) ReadFrom(ctx context.Context, object bucket.Object, offset int64) (io.ReadCloser, error) {
	header := http.Header{"Accept-Encoding": {"gzip"}} // or else the store would unpack what was stored with that encoding
	if offset > 0 {
		header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	location := s.urlOf(object.Key) + "?" + url.Values{"alt": {"media"}, "generation": {object.Version}}.Encode()
	response, err := s.client.Do(ctx, rest.Request{Method: http.MethodGet, URL: location, Header: header}) //nolint:bodyclose // the caller's
	if errors.Is(err, fs.ErrNotExist) {
		return nil, bucket.ErrChanged
	} else if err != nil {
		return nil, err
	}
	return bucket.Rest(response.Body, response.Header, offset)
}

func (s *store) List(ctx context.Context, prefix string) iter.Seq2[bucket.Object, error] {
	return func(yield func(bucket.Object, error) bool) {
		for query := (url.Values{"prefix": {prefix}, "delimiter": {"/"}}); ; {
			var page struct {
				Items         []resource
				Prefixes      []string
				NextPageToken string
			}
			if err := s.get(ctx, s.objects+"?"+query.Encode(), &page); err != nil {
				yield(bucket.Object{}, ofBucket(err))
				return
			}
			for _, dir := range page.Prefixes {
				page.Items = append(page.Items, resource{Name: dir})
			}
			for _, item := range page.Items {
				if !yield(item.object(), nil) {
					return
				}
			}
			query.Set("pageToken", page.NextPageToken)
			if page.NextPageToken == "" {
				return
			}
		}
	}
}

// ofBucket is for the failure of a request that names no object.
func ofBucket(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return bucket.ErrNoBucket
	}
	return err
}

func (s *store) Remove(ctx context.Context, key string) error {
	_, err := s.client.Call(ctx, rest.Request{Method: http.MethodDelete, URL: s.urlOf(key)})
	return err
}

// AbortDrafts has nothing to do, since the store drops a session after a week, and bills none.
func (*store) AbortDrafts(context.Context, string, func(string, time.Time) bool) error { return nil }

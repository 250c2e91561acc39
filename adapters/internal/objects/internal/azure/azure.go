// Package azure is the container of abfs:, abfss:, wasb: and wasbs: URLs. It uses the Blob API for all,
// which accounts with a hierarchical namespace have too, and which alone makes a file appear whole.
package azure

import (
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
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
)

const apiVersion = "2021-08-06"

// authorityParts matches CONTAINER@HOST, where the host begins with the account's name.
var authorityParts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([a-z0-9][a-z0-9-]{1,61}[a-z0-9])@(([a-zA-Z0-9]+)(?:\.[a-zA-Z0-9.-]+)?(?::\d+)?)$`)
})

type store struct {
	client    rest.Client
	container *url.URL
}

// BlobAuthority turns the authority of a container in the Data Lake API into that in the Blob API.
func BlobAuthority(authority string) string {
	return strings.Replace(strings.ToLower(authority), ".dfs.", ".blob.", 1)
}

// Open returns the container that an authority names.
func Open(scheme, authority string, site fsconf.Settings, web webclient.Options) (bucket.Bucket, error) {
	parts := authorityParts().FindStringSubmatch(authority)
	if parts == nil {
		return nil, fmt.Errorf("%q is not the name of a container, such as CONTAINER@ACCOUNT.dfs.core.windows.net", authority)
	}
	a := account{site: site, container: parts[1], host: parts[2], name: strings.ToLower(parts[3]), isWASB: strings.HasPrefix(scheme, "wasb")}
	if a.get("encryption.encoded.client-provided-key") != "" {
		return nil, errors.New(keyPrefix + "encryption.encoded.client-provided-key is not supported; give the account a key in Key Vault")
	}
	sign, err := a.chooseCredentials(web)
	if err != nil {
		return nil, err
	}
	root := &url.URL{Scheme: "http", Host: BlobAuthority(a.host), Path: "/"}
	if scheme == "abfss" || scheme == "wasbs" || scheme == "abfs" && (a.usesOAuth() || a.flag("always.use.https", true)) {
		root.Scheme = "https"
	}
	if endpoint := a.get("abfs.endpoint"); strings.Contains(endpoint, ":") {
		root.Host, root.Path = endpoint, "/"+a.name
	}
	return &store{container: root.JoinPath(a.container), client: rest.Client{Transport: webclient.New(web), Explain: explain, Sign: func(r *http.Request) error {
		r.Header.Set("X-Ms-Version", apiVersion)
		r.Header.Set("X-Ms-Date", time.Now().UTC().Format(http.TimeFormat))
		return sign(r)
	}}}, nil
}

func explain(response *http.Response) error {
	switch code := response.Header.Get("X-Ms-Error-Code"); code {
	case "ContainerNotFound":
		return bucket.ErrNoBucket
	case "BlobAlreadyExists":
		return fs.ErrExist
	default:
		return bucket.Refusal(response.StatusCode, code)
	}
}

func (s *store) urlOf(key string, query url.Values) string {
	location := *s.container
	location.RawQuery = encode(query)
	if key != "" {
		location.Path += "/" + key
	}
	return location.String()
}

// encode writes no space as a plus, which not every server reads as one.
func encode(query url.Values) string { return strings.ReplaceAll(query.Encode(), "+", "%20") }

func describe(key string, header http.Header) (object bucket.Object, _ error) {
	object = bucket.Object{Key: key, Version: header.Get("ETag"), Label: header.Get("X-Ms-Meta-" + bucket.LabelName)}
	object.Modified, _ = http.ParseTime(header.Get("Last-Modified"))
	if isFolder(header) {
		return object, fs.ErrNotExist
	}
	if _, err := fmt.Sscan(header.Get("Content-Length"), &object.Size); err != nil {
		return object, errors.New("the store gives no length, so a broken download would look whole")
	}
	if header.Get("X-Ms-Blob-Type") == "PageBlob" {
		return object, errors.New("it is a page blob, which is not supported") // Hadoop frames the bytes in those
	}
	return object, nil
}

func (s *store) Stat(ctx context.Context, key string) (bucket.Object, error) {
	answer, err := s.client.Call(ctx, rest.Request{Method: http.MethodHead, URL: s.urlOf(key, nil)})
	if err != nil {
		return bucket.Object{}, err
	}
	return describe(key, answer.Header)
}

func (s *store) Open(ctx context.Context, key string) (content bucket.Content, _ error) {
	response, err := s.client.Do(ctx, rest.Request{Method: http.MethodGet, URL: s.urlOf(key, nil)})
	if err != nil {
		return content, err
	}
	if content.Object, err = describe(key, response.Header); err != nil {
		return content, errors.Join(err, response.Body.Close())
	}
	if want, _ := base64.StdEncoding.DecodeString(response.Header.Get("Content-MD5")); len(want) == md5.Size {
		content.Checksum = &bucket.Checksum{Name: "Content-MD5", Hash: md5.New(), Want: want}
	}
	content.Body = response.Body
	return content, nil
}

func (s *store) ReadFrom(ctx context.Context, object bucket.Object, offset int64) (io.ReadCloser, error) {
	// A listing gives the tag without its quotes.
	header := http.Header{"If-Match": {`"` + strings.Trim(object.Version, `"`) + `"`}, "X-Ms-Range": {fmt.Sprintf("bytes=%d-", offset)}}
	response, err := s.client.Do(ctx, rest.Request{Method: http.MethodGet, URL: s.urlOf(object.Key, nil), Header: header}) //nolint:bodyclose // the caller's
	if err != nil {
		return nil, err
	}
	return bucket.Rest(response.Body, response.Header, offset)
}

// entry is a blob or a prefix in a listing.
type entry struct {
	Name     string
	Size     int64  `xml:"Properties>Content-Length"`
	Modified string `xml:"Properties>Last-Modified"`
	Version  string `xml:"Properties>Etag"`
	Folder   string `xml:"Metadata>hdi_isfolder"`
	// OldFolder is the mark of WASB's first releases.
	OldFolder string `xml:"Metadata>asv_isfolder"`
}

func (e entry) object() bucket.Object {
	if strings.EqualFold(cmp.Or(e.Folder, e.OldFolder), "true") {
		return bucket.Object{Key: strings.TrimSuffix(e.Name, "/") + "/"}
	}
	modified, _ := http.ParseTime(e.Modified)
	return bucket.Object{Key: e.Name, Size: e.Size, Modified: modified, Version: e.Version}
}

// List yields a directory twice if it has both a marker and children, and an empty directory's own marker as S3 would.
func (s *store) List(ctx context.Context, prefix string) iter.Seq2[bucket.Object, error] {
	return func(yield func(bucket.Object, error) bool) {
		query := url.Values{"restype": {"container"}, "comp": {"list"}, "delimiter": {"/"}, "include": {"metadata"}, "maxresults": {"1000"}}
		if prefix != "" {
			query.Set("prefix", prefix)
		}
		for first := true; ; first = false {
			var page struct {
				Blobs      []entry `xml:"Blobs>Blob"`
				Prefixes   []entry `xml:"Blobs>BlobPrefix"`
				NextMarker string
			}
			answer, err := s.client.Call(ctx, rest.Request{Method: http.MethodGet, URL: s.urlOf("", query)})
			if err = cmp.Or(err, answer.Decode(xml.Unmarshal, &page)); err != nil {
				yield(bucket.Object{}, err)
				return
			}
			entries := slices.Concat(page.Blobs, page.Prefixes)
			if first && len(entries) == 0 && s.hasMarker(ctx, prefix) {
				entries = []entry{{Name: prefix}}
			}
			for _, found := range entries {
				if !yield(found.object(), nil) {
					return
				}
			}
			query.Set("marker", page.NextMarker)
			if page.NextMarker == "" {
				return
			}
		}
	}
}

// hasMarker looks beside the prefix, where no listing of it does.
func (s *store) hasMarker(ctx context.Context, prefix string) bool {
	answer, _ := s.client.Call(ctx, rest.Request{Method: http.MethodHead, URL: s.urlOf(strings.TrimSuffix(prefix, "/"), nil)})
	return isFolder(answer.Header)
}

func isFolder(header http.Header) bool {
	return strings.EqualFold(cmp.Or(header.Get("X-Ms-Meta-Hdi_isfolder"), header.Get("X-Ms-Meta-Asv_isfolder")), "true")
}

func (s *store) Remove(ctx context.Context, key string) error {
	_, err := s.client.Call(ctx, rest.Request{Method: http.MethodDelete, URL: s.urlOf(key, nil)})
	return err
}

// AbortDrafts has nothing to do, since the store drops loose blocks when their blob is next written, or after a week.
func (*store) AbortDrafts(context.Context, string, func(string, time.Time) bool) error { return nil }

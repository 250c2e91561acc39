package sources_test

import (
	"bytes"
	"log"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"

	"bobbin/adapters/fetch"
	"bobbin/domain"
	"bobbin/scenarios/internal/lab"
)

const bucket = "data"

type settings = map[string]string

type store struct{ *lab.ObjectStore }

func (s store) put(t *testing.T, bucket, key string, content []byte, options minio.PutObjectOptions) {
	t.Helper()
	_, err := s.Admin.PutObject(t.Context(), bucket, key, bytes.NewReader(content), int64(len(content)), options)
	check(t, err)
}

// request asks as alice for a private file, with the time that Hadoop's client would find.
func (s store) request(t *testing.T, key string) fetch.Request {
	t.Helper()
	source := domain.Source{Scheme: "s3a", Authority: bucket, Path: "/" + key, Type: domain.File}
	if info, err := s.Admin.StatObject(t.Context(), bucket, key, minio.StatObjectOptions{}); err == nil {
		source.Modified = info.LastModified.UnixMilli()
	}
	return fetch.Request{Source: source, Visibility: domain.Private, User: "alice"}
}

// front puts a proxy before the store, and returns its URL. The signature covers the Host header, which it keeps.
func (s store) front(t *testing.T, alter func(*http.Response) error) string {
	t.Helper()
	server := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "http", Host: s.Address})
			r.Out.Host = r.In.Host
		},
		ErrorLog:  log.New(t.Output(), "", 0),
		Transport: &http.Transport{DisableKeepAlives: true, DisableCompression: true}, FlushInterval: -1, ModifyResponse: alter,
	})
	t.Cleanup(server.Close)
	return server.URL
}

type outcome struct {
	domain.Download
	path string
	err  error
}

// fetcher has the store's endpoint and credentials, and these settings over them.
func (s store) fetcher(overrides settings) *fetch.Fetcher {
	all := settings{
		"fs.s3a.endpoint": s.Address, "fs.s3a.connection.ssl.enabled": "false",
		"fs.s3a.access.key": lab.StoreAccessKey, "fs.s3a.secret.key": lab.StoreSecretKey,
		"env.AWS_EC2_METADATA_DISABLED": "true", "bobbin.localizer.open-paths": "s3a://*",
	}
	maps.Copy(all, overrides)
	return fetch.New(fetch.Options{Settings: all})
}

func (s store) run(t *testing.T, request fetch.Request, overrides settings) outcome {
	t.Helper()
	root, err := os.OpenRoot(t.TempDir())
	check(t, err)
	defer root.Close()
	download, err := s.fetcher(overrides).Fetch(t.Context(), root, request)
	return outcome{download, filepath.Join(root.Name(), request.Source.Name()), err}
}

// wantFile checks a file inside the resource, or with the name "." the resource itself.
func (o outcome) wantFile(t *testing.T, name string, want []byte) {
	t.Helper()
	if o.err != nil {
		t.Errorf("%s: %v", o.path, o.err)
	} else if got, err := os.ReadFile(filepath.Join(o.path, name)); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s: got %d bytes (%v) that are not the %d stored", filepath.Join(o.path, name), len(got), err, len(want))
	}
}

// wantError also checks that the error shows no credential.
func (o outcome) wantError(t *testing.T, phrase string) {
	t.Helper()
	if o.err == nil || !strings.Contains(o.err.Error(), phrase) {
		t.Errorf("got the error %v, want one with %q", o.err, phrase)
		return
	}
	for _, secret := range []string{lab.StoreAccessKey, lab.StoreSecretKey, wrongSecret} {
		if strings.Contains(o.err.Error(), secret) {
			t.Errorf("the error %q shows a credential", o.err)
		}
	}
}

func noise(seed byte, size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(content)
	return content
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

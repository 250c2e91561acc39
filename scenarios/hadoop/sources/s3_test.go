package sources_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/minio/minio-go/v7"

	"bobbin/adapters/fetch/fetchtest"
	"bobbin/domain"
	"bobbin/scenarios/internal/lab"
)

const wrongSecret = "not-the-secret"

var hello = []byte("hello\n")

// TestS3 shares one store among its cases, since starting it takes most of the time.
func TestS3(t *testing.T) {
	s := store{lab.StartObjectStore(t)}
	for _, name := range []string{bucket, lab.StoreOpenBucket} {
		check(t, s.Admin.MakeBucket(t.Context(), name, minio.MakeBucketOptions{}))
		s.put(t, name, "small", hello, minio.PutObjectOptions{})
	}
	t.Run("objects", s.testObjects)
	t.Run("encoded archive", s.testEncodedArchive)
	t.Run("a zip is unpacked while it comes", s.testOverlap)
	t.Run("directories", s.testDirectories)
	t.Run("credentials", s.testCredentials)
	t.Run("addressing", s.testAddressing)
	t.Run("refusals", s.testRefusals)
	t.Run("wrong byte", s.testWrongByte)
	t.Run("broken stream", s.testBrokenStream)
	t.Run("uploads", logStore{s.NewBucket(t, "logs")}.testUploads)
	t.Run("unfinished uploads", s.testDrafts)
	t.Run("command", s.testCommand)
}

func (s store) testObjects(t *testing.T) {
	for key, content := range map[string][]byte{
		"empty": nil, "odd/a b%20+#?;=雪.txt": hello, "chunks": noise(1, 9<<20), "parts": noise(2, 17<<20),
	} {
		s.put(t, bucket, key, content, minio.PutObjectOptions{})
		s.run(t, s.request(t, key), nil).wantFile(t, ".", content)
	}

	request := s.request(t, "small")
	request.Visibility = domain.Public
	var err error
	request.Original, err = os.OpenRoot(t.TempDir())
	check(t, err)
	defer request.Original.Close()
	got := s.run(t, request, nil)
	got.wantFile(t, ".", hello)
	if want := (domain.Download{Bytes: int64(len(hello))}); got.Download != want {
		t.Errorf("got %+v, want %+v: an object is neither owned nor public", got.Download, want)
	}
}

func (s store) testEncodedArchive(t *testing.T) {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	check(t, archive.AddFS(fstest.MapFS{"f": {Data: hello}}))
	check(t, archive.Close())
	check(t, compressor.Close())
	s.put(t, bucket, "a.tgz", packed.Bytes(), minio.PutObjectOptions{ContentEncoding: "gzip"})

	request := s.request(t, "a.tgz")
	s.run(t, request, nil).wantFile(t, ".", packed.Bytes())
	request.Source.Type = domain.Archive
	s.run(t, request, nil).wantFile(t, "f", hello)
}

func (s store) testOverlap(t *testing.T) {
	s.put(t, bucket, "large.zip", fetchtest.Zip(t), minio.PutObjectOptions{})
	request := s.request(t, "large.zip")
	request.Source.Type = domain.Archive
	fetchtest.FetchOverlapped(t, s.fetcher(nil), request)
}

func (s store) testDirectories(t *testing.T) {
	const many = 1010 // more than a page of a listing
	keys := []string{"a", "sub/b c+d", "sub/deep/e"}
	for i := range many {
		s.put(t, bucket, "tree/many/"+strconv.Itoa(i), nil, minio.PutObjectOptions{})
	}
	for _, key := range keys {
		s.put(t, bucket, "tree/"+key, []byte(key), minio.PutObjectOptions{})
	}
	s.put(t, bucket, "tree/hollow/", nil, minio.PutObjectOptions{})
	s.put(t, bucket, "tree-beside", hello, minio.PutObjectOptions{})

	request := s.request(t, "tree")
	request.Source.Modified = 12345 // Hadoop's client gives a directory the time at which it asked
	got := s.run(t, request, nil)
	for _, key := range keys {
		got.wantFile(t, key, []byte(key))
	}
	for dir, want := range map[string]int{".": 4, "hollow": 0, "many": many} {
		if entries, err := os.ReadDir(filepath.Join(got.path, dir)); err != nil || len(entries) != want {
			t.Errorf("%s has %d entries (%v), want %d", dir, len(entries), err, want)
		}
	}
}

func (s store) testCredentials(t *testing.T) {
	const provider, anonymous = "fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider"
	request := s.request(t, "small")
	for _, overrides := range []settings{
		{"fs.s3a.secret.key": wrongSecret, "fs.s3a.bucket.data.secret.key": lab.StoreSecretKey},
		{"fs.s3a.bucket.other.secret.key": wrongSecret},
		{"fs.s3a.access.key": "", "env.AWS_ACCESS_KEY_ID": lab.StoreAccessKey, "env.AWS_SECRET_ACCESS_KEY": lab.StoreSecretKey},
		{provider: "org.apache.hadoop.fs.s3a.TemporaryAWSCredentialsProvider,\n org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider"},
	} {
		s.run(t, request, overrides).wantFile(t, ".", hello)
	}
	for want, overrides := range map[string]settings{
		"SignatureDoesNotMatch": {"fs.s3a.secret.key": wrongSecret},
		"permission denied":     {provider: anonymous},
		"has no credentials":    {"fs.s3a.secret.key": ""},
		"AssumedRoleCredentialProvider, which is not supported": {provider: "org.apache.hadoop.fs.s3a.auth.AssumedRoleCredentialProvider"},
	} {
		s.run(t, request, overrides).wantError(t, want)
	}

	// The store has issued no token, so only its arrival can be seen.
	tokens := make(chan string, 1)
	endpoint := s.front(t, func(response *http.Response) error {
		tokens <- response.Request.Header.Get("X-Amz-Security-Token")
		return nil
	})
	s.run(t, request, settings{"fs.s3a.endpoint": endpoint, "fs.s3a.endpoint.region": "us-east-1", "fs.s3a.session.token": wrongSecret}).
		wantError(t, "the store")
	if token := <-tokens; token != wrongSecret {
		t.Errorf("the store got the token %q", token)
	}

	request.Source.Authority, request.Source.Modified = lab.StoreOpenBucket, domain.AnyTime
	s.run(t, request, settings{"fs.s3a.secret.key": wrongSecret, "fs.s3a.bucket.open.aws.credentials.provider": anonymous}).wantFile(t, ".", hello)
}

// testAddressing goes through a proxy, so that no name is looked up.
func (s store) testAddressing(t *testing.T) {
	for pathStyle, want := range map[string]string{"true": "store.test/data/small", "false": "data.store.test/small"} {
		requests := make(chan *http.Request, 1)
		proxy, err := url.Parse(s.front(t, func(response *http.Response) error {
			requests <- response.Request
			return nil
		}))
		check(t, err)
		got := s.run(t, s.request(t, "small"), settings{
			"fs.s3a.endpoint": "store.test", "fs.s3a.endpoint.region": "eu-west-3", "fs.s3a.path.style.access": pathStyle,
			"fs.s3a.proxy.host": proxy.Hostname(), "fs.s3a.proxy.port": proxy.Port(),
		})
		if pathStyle == "true" { // the store knows no names of buckets' hosts
			got.wantFile(t, ".", hello)
		}
		seen := <-requests
		if seen.Host+seen.URL.Path != want || !strings.Contains(seen.Header.Get("Authorization"), "/eu-west-3/s3/") {
			t.Errorf("the request went to %s%s, want %s signed for its region", seen.Host, seen.URL.Path, want)
		}
	}
}

func (s store) testRefusals(t *testing.T) {
	s.put(t, bucket, "sealed", hello, minio.PutObjectOptions{UserMetadata: map[string]string{"X-Amz-Meta-X-Amz-Key-V2": "wrapped"}})
	s.run(t, s.request(t, "sealed"), nil).wantError(t, "client-side encryption")
	s.run(t, s.request(t, "missing"), nil).wantError(t, "does not exist")
	s.run(t, s.request(t, "smal"), nil).wantError(t, "does not exist")

	request := s.request(t, "small")
	s.run(t, request, settings{"fs.s3a.endpoint": "http://user:" + wrongSecret + "@" + s.Address}).wantError(t, "fs.s3a.endpoint must be")
	s.run(t, request, settings{"fs.s3a.connection.ssl.enabled": "true"}).wantError(t, "HTTPS client")
	request.Source.Modified -= 1000
	s.run(t, request, nil).wantError(t, "the source has changed")
	for name, want := range map[string]string{"absent": "the bucket does not exist", "": "not the name of a bucket", "a.test:80": "not the name of a bucket"} {
		request.Source.Authority = name
		s.run(t, request, nil).wantError(t, want)
	}
}

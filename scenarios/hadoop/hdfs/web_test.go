package hdfs_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bobbin/adapters/fetch"
	"bobbin/adapters/fetch/fetchtest"
	"bobbin/domain"
)

var hdfsSchemes = []string{"hdfs", "webhdfs", "swebhdfs"}

// TestEveryRoute shares one cluster among its cases, since starting it takes most of the time.
func TestEveryRoute(t *testing.T) {
	t.Parallel()
	c := startWebCluster(t)
	for _, scheme := range hdfsSchemes {
		t.Run(scheme, func(t *testing.T) {
			t.Run("files", func(t *testing.T) { c.testFilesBy(t, scheme) })
			t.Run("zips are unpacked while they come", func(t *testing.T) { c.testOverlapBy(t, scheme) })
			t.Run("refusals", func(t *testing.T) { c.testRefusalsBy(t, scheme) })
			t.Run("origin", func(t *testing.T) { c.testOriginBy(t, scheme) })
		})
	}
	t.Run("certificates", c.testCertificates)
	t.Run("name service", c.testWebNameService)
	t.Run("mount tables", c.testMountTables)
	t.Run("uploads to erasure-coded and encrypted directories", c.testUploads)
	t.Run("rotten stripe", c.testRottenStripe)
}

func (c *webCluster) testFilesBy(t *testing.T, scheme string) {
	fetcher := c.fetcher(t, nil)
	run(t.Context(), t, fetcher, c.by(scheme, "/striped/file")).wantFile(t, ".", c.striped)
	run(t.Context(), t, fetcher, c.by(scheme, "/striped")).wantFile(t, "file", c.striped)
	whole := run(t.Context(), t, fetcher, c.by(scheme, "/data"))
	for name, want := range c.files {
		whole.wantFile(t, name, want)
	}
}

func (c *webCluster) testOverlapBy(t *testing.T, scheme string) {
	for _, name := range []string{"/data/large.zip", "/striped/large.zip"} {
		request := c.by(scheme, name)
		request.Source.Type = domain.Archive
		fetchtest.FetchOverlapped(t, c.fetcher(t, nil), request)
	}
}

func (c *webCluster) testRefusalsBy(t *testing.T, scheme string) {
	fetcher := c.fetcher(t, nil)
	for name, want := range map[string]string{
		"/data/missing": "does not exist", "/zone/file": "encrypted", "/zone/striped/file": "encrypted", "/zone": "encrypted",
		"/.reserved/raw/zone/file": "encryption zones",
	} {
		run(t.Context(), t, fetcher, c.by(scheme, name)).wantError(t, want)
	}
	for name, reason := range map[string]string{"/data/closed/f": `"/data/closed"`, "/data/own": "mode 600"} {
		request := c.by(scheme, name)
		request.Visibility = domain.Public
		run(t.Context(), t, fetcher, request).wantError(t, "not public", reason)
		request.Visibility, request.User = domain.Private, "bob"
		run(t.Context(), t, fetcher, request).wantError(t, `permission denied for the HDFS user "bob"`)
	}
	request := c.by(scheme, "/data/small")
	request.Source.Modified++
	run(t.Context(), t, fetcher, request).wantError(t, "the source has changed")
}

func (c *webCluster) testOriginBy(t *testing.T, scheme string) {
	fetcher := c.fetcher(t, nil)
	original, err := os.OpenRoot(t.TempDir())
	check(t, err)
	defer original.Close()
	for name, want := range map[string]domain.Origin{
		"/data/small": {Public: true}, "/data/own": {Owned: true}, "/data/closed/f": {}, "/data/closed": {Owned: true, Directory: true},
	} {
		request := c.by(scheme, name)
		request.Original = original
		if got := run(t.Context(), t, fetcher, request); got.err != nil || got.origin != want {
			t.Errorf("%s: got %+v (%v), want %+v", name, got.origin, got.err, want)
		}
	}
}

func (c *webCluster) testCertificates(t *testing.T) {
	untrusting := map[string]string{fetch.CertificatesKey: ""}
	run(t.Context(), t, c.fetcher(t, untrusting), c.by("swebhdfs", "/data/small")).wantError(t, "unknown authority")

	striped := c.by("hdfs", "/striped/file")
	untrusting["dfs.http.policy"] = "HTTPS_ONLY"
	run(t.Context(), t, c.fetcher(t, untrusting), striped).wantError(t, "erasure-coded", "unknown authority")
	run(t.Context(), t, c.fetcher(t, map[string]string{"dfs.http.policy": "HTTPS_ONLY"}), striped).wantFile(t, ".", c.striped)
}

func (c *webCluster) testWebNameService(t *testing.T) {
	// The ports are this lab's, so nobody else takes them, but on another address.
	settings := map[string]string{"dfs.ha.namenodes.ns": "dead,live"}
	for _, key := range []string{"dfs.namenode.rpc-address", "dfs.namenode.http-address", "dfs.namenode.https-address"} {
		settings[key+".ns.live"] = c.lab.Setting(key)
		settings[key+".ns.dead"] = strings.Replace(c.lab.Setting(key), "localhost", dataNodeHost, 1)
	}
	for _, scheme := range hdfsSchemes {
		request := c.by(scheme, "/striped/file")
		for _, request.Source.Authority = range []string{"ns", "ns:8020"} {
			run(t.Context(), t, c.fetcher(t, settings), request).wantFile(t, ".", c.striped)
		}
	}
}

// testRottenStripe spoils a stored cell of the file, which only its parity can then give back.
func (c *webCluster) testRottenStripe(t *testing.T) {
	spoiled := 0
	check(t, filepath.WalkDir(filepath.Join(c.lab.Dir(), "data", "dfs"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.HasPrefix(entry.Name(), "blk_-") {
			return err
		}
		block, err := os.ReadFile(path)
		if err != nil || !bytes.Equal(block, c.striped[:blockSize]) {
			return err
		}
		spoiled++
		block[len(block)/2] ^= 1
		return os.WriteFile(path, block, 0o600)
	}))
	if spoiled != 1 {
		t.Fatalf("%d blocks held the first cell, want 1", spoiled)
	}
	run(t.Context(), t, c.fetcher(t, nil), c.by("hdfs", "/striped/file")).wantFile(t, ".", c.striped)
}

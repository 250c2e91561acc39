package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bobbin/adapters/kerberos"
	"bobbin/adapters/sharedcache"
	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

// These call the uploader itself, for the races and faults that a container cannot bring about.

func (c *cluster) uploadOptions() sharedcache.Options {
	return sharedcache.Options{
		FileSystems: map[string]string{"fs.defaultFS": c.Setting("fs.defaultFS")}, User: lab.NodeUser,
		Root: c.SharedCacheRoot(), Replication: 10, Manager: c.Setting("yarn.sharedcache.uploader.server.address"),
	}
}

func fileOf(t *testing.T, content []byte) *os.File {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "content"))
	must(t, err)
	t.Cleanup(func() { file.Close() })
	_, err = file.Write(content)
	must(t, err)
	return file
}

// filesIn lists the files beneath a directory of HDFS. Those that go meanwhile are left out.
func (c *cluster) filesIn(t *testing.T, dir string) (names []string) {
	t.Helper()
	files, err := c.Superuser()
	must(t, err)
	defer files.Close()
	must(t, files.Walk(dir, func(name string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			names = append(names, name)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}))
	return names
}

func (c *cluster) makesEntriesOnce(t *testing.T) {
	const uploads = 8
	content, uploader := []byte(rand.Text()), sharedcache.New(c.uploadOptions(), nil)
	before, file := len(c.filesIn(t, c.SharedCacheRoot())), fileOf(t, content)
	made := make(chan bool)
	for range uploads {
		go func() {
			publication, err := uploader.Upload(t.Context(), file, "a.jar", anySize)
			if err != nil {
				t.Error(err)
			}
			made <- !publication.Present
		}()
	}
	makers := 0
	for range uploads {
		if <-made {
			makers++
		}
	}
	if again, err := uploader.Upload(t.Context(), file, "b.jar", anySize); err != nil || !again.Present || makers != 1 {
		t.Errorf("%d uploads made the entry, and one under another name ended as %+v, %v", makers, again, err)
	}
	c.wantEntry(t, content, "a.jar")
	if after := c.filesIn(t, c.SharedCacheRoot()); len(after) != before+1 {
		t.Errorf("the cache had %d files, and now has %q", before, after)
	}
}

func (c *cluster) uploadsToNameService(t *testing.T) {
	dead, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, dead.Close())
	options := c.uploadOptions()
	options.FileSystems = map[string]string{
		"fs.defaultFS": "hdfs://service", "dfs.ha.namenodes.service": "one,two",
		"dfs.namenode.rpc-address.service.one": dead.Addr().String(),
		"dfs.namenode.rpc-address.service.two": c.Setting("dfs.namenode.rpc-address"),
	}
	for _, content := range [][]byte{{}, []byte(rand.Text())} {
		_, err = sharedcache.New(options, nil).Upload(t.Context(), fileOf(t, content), "a name.jar", anySize)
		must(t, err)
		c.wantEntry(t, content, "a name.jar")
	}
}

// The cache is a local directory, so the manager is the only server that a Kerberized node meets.
func (c *cluster) distrustsAnOpenManager(t *testing.T) {
	const fallback = "ipc.client.fallback-to-simple-auth-allowed"
	options := c.uploadOptions()
	login := kerberos.NewLogin(kerberos.Options{}, nil) // which is never asked for a ticket
	options.Root, options.FileSystems = t.TempDir(), map[string]string{"hadoop.security.authentication": "kerberos"}
	file := fileOf(t, []byte(rand.Text()))
	if _, err := sharedcache.New(options, login).Upload(t.Context(), file, "a.jar", anySize); err == nil || !strings.Contains(err.Error(), fallback) {
		t.Errorf("got %v, want a refusal that names %s", err, fallback)
	}

	options.FileSystems[fallback] = "true"
	if publication, err := sharedcache.New(options, login).Upload(t.Context(), file, "a.jar", anySize); err != nil || publication.Present {
		t.Errorf("with the setting, the upload ended as %+v, %v", publication, err)
	}
}

func (c *cluster) leavesNoDraft(t *testing.T) {
	files, options := c.superuser(t), c.uploadOptions()
	options.Root = "/" + rand.Text()
	must(t, files.Mkdir(options.Root, 0o755))
	wantFailure := func(ctx context.Context, file *os.File, name, phrase string) {
		t.Helper()
		_, err := sharedcache.New(options, nil).Upload(ctx, file, name, anySize)
		if err == nil {
			t.Fatalf("the upload succeeded, want the words %q", phrase)
		}
		wantPhrases(t, err.Error(), phrase)
		if left := c.filesIn(t, options.Root); len(left) > 0 {
			t.Errorf("after %v there are still: %q", err, left)
		}
	}
	small, large := fileOf(t, []byte(rand.Text())), fileOf(t, nil)
	wantFailure(t.Context(), small, "a.jar", `permission denied for the HDFS user "yarn"`)
	must(t, files.Chown(options.Root, lab.NodeUser, lab.NodeUser))
	wantFailure(t.Context(), small, "no:colons.jar", "no:colons.jar")

	must(t, large.Truncate(512<<20))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := sharedcache.New(options, nil).Upload(ctx, large, "a.jar", anySize)
		ended <- err
	}()
	probe.Await(t, "a draft", func() bool { return len(c.filesIn(t, options.Root)) > 0 || len(ended) > 0 })
	cancel()
	if err, left := <-ended, c.filesIn(t, options.Root); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("a cancelled upload ended with %v, and left %q", err, left)
	}

	c.client.do(t, call{Method: "erasure-code", To: c.Setting("fs.defaultFS") + options.Root}, nil)
	_, err := sharedcache.New(options, nil).Upload(t.Context(), fileOf(t, []byte(rand.Text())), "a.jar", anySize)
	if left := c.filesIn(t, options.Root); err != nil || len(left) != 1 || filepath.Base(left[0]) != "a.jar" {
		t.Errorf("an upload to an erasure-coded directory ended with %v, and left %q", err, left)
	}
}

const anySize = 1 << 40

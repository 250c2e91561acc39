package hdfs_test

import (
	"bytes"
	"context"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/user"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/colinmarc/hdfs/v2"

	"bobbin/adapters/fetch"
	"bobbin/domain"
	"bobbin/scenarios/internal/lab"
)

const (
	blockSize = 1 << 20
	// dataNodeHost is the name that the DataNode advertises. Nothing but a test's relay listens there.
	dataNodeHost = "127.0.0.2"
	oddName      = "odd/a b%20+#?雪.txt"
)

// cluster is HDFS with the files below under /data, and a superuser's client to alter them.
type cluster struct {
	lab   *lab.Lab
	admin *hdfs.Client
	files map[string][]byte
	// localCopy is where Hadoop has put /data/blocks, with a .crc file beside it.
	localCopy string
	// apps counts those whose logs have been uploaded.
	apps int32
}

func startCluster(t *testing.T) *cluster {
	t.Helper()
	c := &cluster{files: map[string][]byte{
		"small":         []byte("hello\n"),
		"empty":         nil,
		"blocks":        noise(1, 3*blockSize+777),
		"rotten":        noise(2, 100_000),
		oddName:         []byte("odd"),
		"tree/a":        []byte("a"),
		"tree/sub/b":    noise(3, blockSize),
		"closed/f":      []byte("behind a closed door"),
		"mixed/sub/own": []byte("for its owner"),
	}}
	local := t.TempDir()
	for name, content := range c.files {
		check(t, os.MkdirAll(filepath.Join(local, path.Dir(name)), 0o700))
		check(t, os.WriteFile(filepath.Join(local, name), content, 0o600))
	}
	pack := exec.CommandContext(t.Context(), "sh", "-ec", "tar -czf tree.tgz -C tree .; jar -cf tree.jar -C tree .")
	pack.Dir = local

	c.lab = lab.ForTest(t, lab.Options{Settings: map[string]string{
		"dfs.blocksize":         strconv.Itoa(blockSize),
		"dfs.replication":       "2", // for the test that adds a DataNode
		"dfs.datanode.hostname": dataNodeHost,

		"dfs.block.access.token.enable":        "true",  // a token for a write names the storage
		"dfs.namenode.redundancy.considerLoad": "false", // or a busy DataNode is left out of a pipeline
	}})
	mustRun(t, pack)
	check(t, c.lab.Start(lab.NameNode, lab.DataNode))
	c.localCopy = filepath.Join(t.TempDir(), "copy")
	mustRun(t, c.lab.Command(t.Context(), "", "testdata/Populate.java", local, c.localCopy))

	account, err := user.Current()
	check(t, err)
	c.admin, err = hdfs.NewClient(hdfs.ClientOptions{Addresses: []string{c.nameNode()}, User: account.Username})
	check(t, err)
	t.Cleanup(func() { check(t, c.admin.Close()) })
	for name, mode := range map[string]os.FileMode{"/data/closed": 0o700, "/data/mixed/sub/own": 0o600} {
		check(t, c.admin.Chown(name, "alice", "alice"))
		check(t, c.admin.Chmod(name, mode))
	}
	return c
}

func (c *cluster) nameNode() string { return c.lab.Setting("dfs.namenode.rpc-address") }

// request asks as alice for a private file, with its present modification time.
func (c *cluster) request(name string) fetch.Request {
	source := domain.Source{Scheme: "hdfs", Authority: c.nameNode(), Path: name, Type: domain.File}
	if info, err := c.admin.Stat(name); err == nil {
		source.Modified = info.ModTime().UnixMilli()
	}
	return fetch.Request{Source: source, Visibility: domain.Private, User: "alice"}
}

func newFetcher(t *testing.T, options fetch.Options) *fetch.Fetcher {
	t.Helper()
	fetcher := fetch.New(options)
	return fetcher
}

type outcome struct {
	path   string
	size   int64
	origin domain.Origin
	err    error
}

func run(ctx context.Context, t *testing.T, fetcher *fetch.Fetcher, request fetch.Request) outcome {
	t.Helper()
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		return outcome{err: err}
	}
	defer func() { _ = root.Close() }()
	download, err := fetcher.Fetch(ctx, root, request)
	return outcome{path: filepath.Join(root.Name(), request.Source.Name()), size: download.Bytes, origin: download.Origin, err: err}
}

// wantFile checks a file inside the resource, or with the name "." the resource itself.
func (o outcome) wantFile(t *testing.T, name string, want []byte) {
	t.Helper()
	if o.err != nil {
		t.Error(o.err)
	} else if got, err := os.ReadFile(filepath.Join(o.path, name)); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s: got %d bytes (%v) that are not the %d stored", filepath.Join(o.path, name), len(got), err, len(want))
	}
}

func (o outcome) wantError(t *testing.T, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if o.err == nil || !strings.Contains(o.err.Error(), phrase) {
			t.Errorf("got the error %v, want one with %q", o.err, phrase)
		}
	}
}

func noise(seed byte, size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(content)
	return content
}

func mustRun(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, output)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

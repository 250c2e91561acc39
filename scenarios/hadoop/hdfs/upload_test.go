package hdfs_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"bobbin/adapters/aggregator"
	"bobbin/domain"
	"bobbin/ports"
)

// oneLog is a container's only log, which stays.
type oneLog struct {
	container domain.ContainerID
	path      string
	size      int64
}

func (l oneLog) ListLogs(context.Context, ports.LogScope) ([]ports.ContainerLogs, error) {
	return []ports.ContainerLogs{{Container: l.container, Files: []ports.LogFile{{Name: "stdout", Size: l.size}}}}, nil
}

func (l oneLog) OpenLog(context.Context, ports.LogScope, ports.LogFile) (*os.File, error) {
	return os.Open(l.path)
}

func (oneLog) RemoveLog(context.Context, ports.LogScope, ports.LogFile) (bool, error) {
	return false, nil
}

// uploader saves a log of a size as the next application's, and compares it with what a local root would get.
type uploader struct {
	*cluster
	options aggregator.Options
	log     *oneLog
	logs    *aggregator.Aggregator
}

func (c *cluster) uploader(t *testing.T, root string, options aggregator.Options) *uploader {
	options.Root, options.Suffix, options.User, options.Node = "hdfs://"+c.nameNode()+root, "logs", c.admin.User(), "n:1"
	log := &oneLog{path: filepath.Join(t.TempDir(), "stdout")}
	return &uploader{cluster: c, options: options, log: log, logs: aggregator.New(log, options, nil)}
}

func (u *uploader) request() domain.AggregateLogs {
	return domain.AggregateLogs{
		App: u.log.container.App(), Tenant: domain.Tenant{User: "alice"}, Spec: &domain.AppSpec{}, Stamp: time.Unix(1, 0), Everything: true,
	}
}

func (u *uploader) upload(t *testing.T, size int) (domain.SavedLogs, error) {
	t.Helper()
	u.apps++
	app := domain.AppID{Cluster: 1, Seq: u.apps}
	u.log.container, u.log.size = domain.ContainerID{Attempt: domain.AttemptID{App: app, Seq: 1}, Seq: 1}, int64(size)
	check(t, os.WriteFile(u.log.path, noise(5, size), 0o600))
	return u.logs.AggregateLogs(t.Context(), u.request(), nil)
}

// wantUpload returns the file's path and content.
func (u *uploader) wantUpload(t *testing.T, size int) (string, []byte) {
	t.Helper()
	saved, err := u.upload(t, size)
	check(t, err)
	local := u.options
	local.Root = "file://" + t.TempDir()
	twin, err := aggregator.New(u.log, local, nil).AggregateLogs(t.Context(), u.request(), nil)
	check(t, err)
	want, err := os.ReadFile(twin.Path)
	check(t, err)
	if got, err := u.admin.ReadFile(saved.Path); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%s has %d bytes (%v) that are not the %d written", saved.Path, len(got), err, len(want))
	}
	return saved.Path, want
}

func (c *cluster) testUploadSizes(t *testing.T) {
	u := c.uploader(t, "/logs/sizes", aggregator.Options{})
	const size = blockSize - 1000
	_, content := u.wantUpload(t, size)
	framing := len(content) - size
	for _, length := range []int{blockSize - 1, blockSize, blockSize + 1} {
		if _, content := u.wantUpload(t, length-framing); len(content) != length {
			t.Errorf("the file has %d bytes, and the test is for %d", len(content), length)
		}
	}
	u.wantUpload(t, 1)
}

func (c *webCluster) testUploads(t *testing.T) {
	for _, root := range []string{"/striped/logs", "/zone/logs"} {
		check(t, c.admin.Mkdir(root, 0o777))
	}
	name, content := c.uploader(t, "/striped/logs", aggregator.Options{}).wantUpload(t, 2*blockSize+5)
	// Hadoop's own code reads it here, and verifies its checksums.
	run(t.Context(), t, c.fetcher(t, nil), c.by("webhdfs", name)).wantFile(t, ".", content)

	_, err := c.uploader(t, "/zone/logs", aggregator.Options{}).upload(t, 10)
	if (outcome{err: err}).wantError(t, "encryption zone", "is no KMS"); !domain.Hopeless.Marks(err) {
		t.Errorf("an upload would be tried again after %v", err)
	}
}

package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// The credentials that an ObjectStore accepts.
const (
	StoreAccessKey = "LABACCESSKEY"
	StoreSecretKey = "lab/secret+key"
)

// StoreOpenBucket is the name of the one bucket that anyone may read. A test that wants it makes it.
const StoreOpenBucket = "open"

const objectStore Daemon = "seaweedfs"

// weedServers each take two ports of the block, in this order.
var weedServers = []string{"s3", "master", "volume", "filer"}

// ObjectStore is a real S3 server, SeaweedFS, on loopback.
type ObjectStore struct {
	// Address is its host and port. It speaks plain HTTP.
	Address string
	// Admin is a client with every right.
	Admin *minio.Client
}

// StartObjectStore returns a store that ends with the test. It skips the test if SeaweedFS is missing.
func StartObjectStore(t testing.TB) *ObjectStore {
	t.Helper()
	weed, err := findWeed()
	if err != nil {
		t.Skipf("cannot run SeaweedFS; `.ci/task setup` installs it: %v", err)
	}
	ports, err := claimPorts()
	if err != nil {
		t.Fatal(err)
	}
	l := &Lab{dir: t.TempDir(), ports: ports, running: map[Daemon]*Process{}}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the end of %s's log:\n%s", objectStore, l.logTail(objectStore))
		}
		// Its orderly stop takes long, and keeps nothing that is wanted.
		if err := errors.Join(l.Kill(objectStore), removeWeedSockets(ports), ports.release()); err != nil {
			t.Error(err)
		}
	})
	store, err := l.startObjectStore(t.Context(), weed)
	if err != nil {
		t.Fatal(err)
	}
	return store
}

// findWeed looks where the setup task installs it, and then on the PATH.
func findWeed() (string, error) {
	if cache, err := os.UserCacheDir(); err == nil {
		if weed := filepath.Join(cache, "hadoop-lab", "seaweedfs", "bin", "weed"); exists(weed) {
			return weed, nil
		}
	}
	return exec.LookPath("weed")
}

func (l *Lab) startObjectStore(ctx context.Context, weed string) (*ObjectStore, error) {
	type object = map[string]any
	identities, err := json.Marshal(object{"identities": []object{
		{"name": "admin", "actions": []string{"Admin"}, "credentials": []object{{"accessKey": StoreAccessKey, "secretKey": StoreSecretKey}}},
		{"name": "anonymous", "actions": []string{"Read:" + StoreOpenBucket, "List:" + StoreOpenBucket}},
	}})
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(l.path("s3.json"), identities, 0o600); err != nil {
		return nil, err
	}
	cmd := exec.Command(weed, "-logtostderr", "server", "-dir="+l.dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
		"-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=100", "-volume.minFreeSpace=0",
		"-filer", "-filer.localSocket="+l.path("filer.sock"),
		"-s3", "-s3.ip.bind=127.0.0.1", "-s3.localSocket="+l.path("s3.sock"), "-s3.config="+l.path("s3.json"), "-s3.port.iceberg=0")
	for i, server := range weedServers {
		port := l.ports.first + 2*i
		cmd.Args = append(cmd.Args, fmt.Sprintf("-%s.port=%d", server, port), fmt.Sprintf("-%s.port.grpc=%d", server, port+1))
	}
	cmd.Env = []string{"HOME=" + l.dir, "TMPDIR=" + l.dir, "AWS_EC2_METADATA_DISABLED=true"}
	if err := l.launch(objectStore, cmd, syscall.SIGKILL); err != nil {
		return nil, err
	}

	store := &ObjectStore{Address: "127.0.0.1:" + strconv.Itoa(l.ports.first)}
	store.Admin, err = minio.New(store.Address, &minio.Options{
		Creds: credentials.NewStaticV4(StoreAccessKey, StoreSecretKey, ""), Transport: l.Transport(),
		Region: "us-east-1", MaxRetries: 1, TrailingHeaders: true,
	})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	return store, l.await(ctx, func() error { return store.acceptsWrites(ctx) })
}

// removeWeedSockets removes those that no flag can move out of /tmp.
func removeWeedSockets(ports *portBlock) (err error) {
	for i, server := range weedServers {
		err = errors.Join(err, os.RemoveAll(fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%d.sock", server, ports.first+2*i+1)))
	}
	return err
}

func (s *ObjectStore) acceptsWrites(ctx context.Context) error {
	const bucket = "ready"
	if err := s.Admin.MakeBucket(ctx, bucket, minio.MakeBucketOptions{}); err != nil && !strings.HasPrefix(minio.ToErrorResponse(err).Code, "BucketAlready") {
		return err
	}
	_, err := s.Admin.PutObject(ctx, bucket, "probe", strings.NewReader("x"), 1, minio.PutObjectOptions{})
	return err
}

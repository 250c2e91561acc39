package lab

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
)

// Bucket is an empty one on a real server, on loopback.
type Bucket struct {
	// URL has no path, and Address is the server's host and port.
	URL, Address string
	// Settings take both Bobbin and Hadoop's connector there, and to no metadata service.
	Settings map[string]string
}

// Through returns the bucket as it is reached by way of a proxy at an address.
func (b Bucket) Through(address string) Bucket {
	b.Settings = maps.Clone(b.Settings)
	for key, value := range b.Settings {
		b.Settings[key] = strings.ReplaceAll(value, b.Address, address)
	}
	b.Address = address
	return b
}

// NewBucket makes one.
func (s *ObjectStore) NewBucket(t testing.TB, name string) Bucket {
	t.Helper()
	if err := s.Admin.MakeBucket(t.Context(), name, minio.MakeBucketOptions{}); err != nil {
		t.Fatal(err)
	}
	return Bucket{URL: "s3a://" + name, Address: s.Address, Settings: map[string]string{
		"fs.s3a.endpoint": "http://" + s.Address, "fs.s3a.endpoint.region": "us-east-1", "fs.s3a.path.style.access": "true",
		"fs.s3a.aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
		"fs.s3a.access.key":               StoreAccessKey, "fs.s3a.secret.key": StoreSecretKey,
	}}
}

// StartGoogleBucket runs fake-gcs-server, which checks no credentials.
func StartGoogleBucket(t testing.TB) Bucket {
	t.Helper()
	address := startEmulator(t, "fake-gcs-server", func(dir, port string) *exec.Cmd {
		return exec.Command(storeTool(t, "fake-gcs-server"), "-scheme=http", "-host=127.0.0.1", "-port="+port, "-log-level=warn",
			"-backend=filesystem", "-filesystem-root="+filepath.Join(dir, "data"), "-external-url=http://127.0.0.1:"+port)
	}, func(ctx context.Context, address string) (*http.Request, error) {
		return http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+"/storage/v1/b", strings.NewReader(`{"name": "data"}`))
	})
	return Bucket{URL: "gs://data", Address: address, Settings: map[string]string{
		"fs.gs.storage.root.url": "http://" + address + "/", "fs.gs.auth.service.account.enable": "false", "fs.gs.auth.null.enable": "true",
		"fs.gs.impl":                    "com.google.cloud.hadoop.fs.gcs.GoogleHadoopFileSystem",
		"fs.AbstractFileSystem.gs.impl": "com.google.cloud.hadoop.fs.gcs.GoogleHadoopFS",
		// Hadoop 3.5's defaults are for its own connector, and Google's takes no units.
		"fs.gs.block.size": "67108864", "fs.gs.outputstream.buffer.size": "8388608",
		"fs.gs.inputstream.inplace.seek.limit": "8388608", "fs.gs.inputstream.min.range.request.size": "2097152",
	}}
}

// StartAzureBucket runs Azurite, which checks the account's key and has only the Blob API.
func StartAzureBucket(t testing.TB) Bucket {
	t.Helper()
	// At an endpoint that is an address, Hadoop's connector takes every account but those of Azure's own hosts for "null".
	const account, host, version = "null", "null.blob.localhost", "2021-08-06"
	key := base64.StdEncoding.EncodeToString([]byte(StoreSecretKey))
	address := startEmulator(t, "azurite", func(dir, port string) *exec.Cmd {
		cmd := exec.Command(storeTool(t, "node/bin/node"), storeTool(t, "node_modules/.bin/azurite-blob"),
			"--blobHost", "127.0.0.1", "--blobPort", port, "--location", dir, "--silent", "--disableTelemetry", "--skipApiVersionCheck", "--loose")
		cmd.Env = []string{"AZURITE_ACCOUNTS=" + account + ":" + key}
		return cmd
	}, func(ctx context.Context, address string) (*http.Request, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodPut, "http://"+address+"/"+account+"/data?restype=container", http.NoBody)
		if err != nil {
			return nil, err
		}
		now, mac := time.Now().UTC().Format(http.TimeFormat), hmac.New(sha256.New, []byte(StoreSecretKey))
		fmt.Fprintf(mac, "PUT%sx-ms-date:%s\nx-ms-version:%s\n/%s/%[4]s/data\nrestype:container", strings.Repeat("\n", 12), now, version, account)
		request.Header = http.Header{
			"X-Ms-Date": {now}, "X-Ms-Version": {version}, "Authorization": {"SharedKey " + account + ":" + base64.StdEncoding.EncodeToString(mac.Sum(nil))},
		}
		return request, nil
	})
	return Bucket{URL: "abfs://data@" + host, Address: address, Settings: map[string]string{
		"fs.azure.abfs.endpoint": address, "fs.azure.always.use.https": "false", "fs.azure.account.key." + host: key,
		"fs.azure.account.hns.enabled": "false", "fs.azure.networking.library": "JDK_HTTP_URL_CONNECTION", // the default one needs TLS
	}}
}

func storeTool(t testing.TB, name string) string {
	t.Helper()
	file := filepath.Join(os.Getenv("LAB_STORES"), name)
	if !exists(file) {
		t.Fatalf("$LAB_STORES has no %s; run this by `.ci/task object-stores`", name)
	}
	return file
}

// startEmulator returns the address of a server that ends with the test, once that has taken the request to make a bucket.
func startEmulator(t testing.TB, daemon Daemon, command func(dir, port string) *exec.Cmd, makeBucket func(context.Context, string) (*http.Request, error)) string {
	t.Helper()
	ports, err := claimPorts()
	if err != nil {
		t.Fatal(err)
	}
	l, port := &Lab{dir: t.TempDir(), ports: ports, running: map[Daemon]*Process{}}, strconv.Itoa(ports.first)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the end of %s's log:\n%s", daemon, l.logTail(daemon))
		}
		if err := errors.Join(l.Kill(daemon), ports.release()); err != nil {
			t.Error(err)
		}
	})
	if err := l.launch(daemon, command(l.dir, port), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), startPatience)
	defer cancel()
	err = l.await(ctx, func() error {
		request, err := makeBucket(ctx, "127.0.0.1:"+port)
		if err != nil {
			return err
		}
		response, err := l.Transport().RoundTrip(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode >= http.StatusMultipleChoices {
			return errors.New(response.Status)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return "127.0.0.1:" + port
}

package spark

import (
	"context"
	"crypto/tls"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"bobbin/adapters/services/spark"
	"bobbin/domain"
	"bobbin/ports"
)

const (
	service = "spark_shuffle"
	// secret is as long as a real one, whose base64 takes two lines.
	secret = "0f1e2d3c4b5a69788796a5b4c3d2e1f00f1e2d3c4b5a69788796a5b4c3d2e1f0"
)

var (
	openApp   = domain.AppID{Cluster: 1700000000000, Seq: 1}
	secretApp = domain.AppID{Cluster: 1700000000000, Seq: 2}
)

// node stands in for the core and the warden, which scenarios/hadoop/jobs has for real.
type node struct {
	disks   []string
	entries sync.Map
	ports.Callers
	ports.AppFiles
}

func appDir(disk string, app domain.AppID) string {
	return filepath.Join(disk, "usercache/alice/appcache", app.String())
}

// serve returns the port of a new service.
func (n *node) serve(t *testing.T, options spark.Options, secure *tls.Config) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	options.IndexCacheBytes = 1 << 20
	server, err := options.Open(ports.ServiceNode{
		Name: service, LocalDirs: n.disks, Apps: n, Files: n, Callers: n, Descriptors: 256, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	must(t, err)
	served := make(chan error)
	go func() { served <- server.Serve(listener, secure) }()
	t.Cleanup(func() {
		server.Close()
		must(t, <-served)
	})
	return listener.Addr().(*net.TCPAddr).Port
}

func (*node) Application(_ context.Context, id domain.AppID) (ports.Application, error) {
	data := map[domain.AppID]string{secretApp: secret}[id]
	return ports.Application{Services: map[string][]byte{service: []byte(data)}}, nil
}

func (n *node) Enrol(_ context.Context, entry domain.ServiceEntry) error {
	n.entries.Store(entry.App.String()+"/"+entry.Key, entry.Value)
	return nil
}

func (n *node) Enrolled(_ context.Context, app domain.AppID, _, key string) (string, bool, error) {
	stored, found := n.entries.Load(app.String() + "/" + key)
	value, _ := stored.(string)
	return value, found, nil
}

func (*node) CallsFrom(context.Context, domain.AppID, netip.AddrPort, netip.AddrPort) (bool, error) {
	return true, nil
}

func (*node) OpenAppFile(_ context.Context, file ports.AppFile) (*os.File, error) {
	return os.Open(filepath.Join(appDir(file.Disk, file.App), file.Path))
}

func (*node) RemoveAppFile(_ context.Context, file ports.AppFile) (bool, error) {
	err := os.Remove(filepath.Join(appDir(file.Disk, file.App), file.Path))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

package spark

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"bobbin/domain"
	"bobbin/ports"
)

// The rig's applications. scenarios/hadoop/spark has the tests with Spark's own client.
const (
	open     = "application_1700000000000_0001"
	guarded  = "application_1700000000000_0002"
	volatile = "application_1700000000000_0003"
	other    = "application_1700000000000_0004" // which uses another service
	absent   = "application_1700000000000_0005"
)

// rig is a server, and a node with one disk for it.
type rig struct {
	t       testing.TB
	disk    string
	server  *Server
	address string
	entries sync.Map

	starting, stranger, finished atomic.Bool
	asked, opened                atomic.Int32
	// fault, unless nil, is the warden's answer.
	fault atomic.Pointer[error]
}

func start(t testing.TB, descriptors int) *rig {
	r := &rig{t: t, disk: t.TempDir()}
	r.restart(Options{}, descriptors)
	return r
}

func (r *rig) newServer(options Options, descriptors int) *Server {
	options.IndexCacheBytes = 1 << 20
	server, err := options.Open(ports.ServiceNode{
		Name: "spark", LocalDirs: []string{r.disk}, Apps: r, Files: r, Callers: r, Descriptors: descriptors, Log: slog.New(slog.DiscardHandler),
	})
	must(r.t, err)
	return server.(*Server)
}

func (r *rig) restart(options Options, descriptors int) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(r.t, err)
	server := r.newServer(options, descriptors)
	r.server, r.address = server, listener.Addr().String()
	served := make(chan error)
	go func() { served <- server.Serve(listener, nil) }()
	r.t.Cleanup(func() {
		server.Close()
		must(r.t, <-served)
		if !server.memory.TryAcquire(mostMemory) {
			r.t.Error("memory is still held when all connections have ended")
		}
	})
}

func (r *rig) Application(_ context.Context, id domain.AppID) (ports.Application, error) {
	starting := r.starting.Load()
	r.asked.Add(1)
	data, known := map[string]string{open: "", guarded: "sesame", volatile: `{"spark.yarn.shuffle.server.recovery.disabled":true}`}[id.String()]
	switch {
	case starting:
		return ports.Application{}, &domain.RefusalError{Reason: domain.RefusedNotReady}
	case id.String() == other:
		return ports.Application{Services: map[string][]byte{"another": nil}}, nil
	case !known || r.finished.Load():
		return ports.Application{}, &domain.RefusalError{Reason: domain.RefusedUnknown}
	default:
		return ports.Application{Services: map[string][]byte{"spark": []byte(data)}}, nil
	}
}

func (r *rig) Enrol(_ context.Context, entry domain.ServiceEntry) error {
	r.entries.Store(entry.App.String()+"/"+entry.Key, entry.Value)
	return nil
}

func (r *rig) Enrolled(_ context.Context, app domain.AppID, _, key string) (string, bool, error) {
	stored, found := r.entries.Load(app.String() + "/" + key)
	value, _ := stored.(string)
	return value, found, nil
}

func (*rig) Caller(context.Context, netip.AddrPort, netip.AddrPort) (ports.Caller, error) {
	return ports.Caller{}, errors.ErrUnsupported
}

func (r *rig) CallsFrom(context.Context, domain.AppID, netip.AddrPort, netip.AddrPort) (bool, error) {
	return !r.stranger.Load(), nil
}

// pathOf fails the test for a name that the warden would have to catch.
func (r *rig) pathOf(file ports.AppFile) string {
	if file.Disk != r.disk || !fs.ValidPath(file.Path) || strings.Count(file.Path, "/") != 2 {
		r.t.Errorf("the warden is asked for %+v", file)
		return os.DevNull + "/none"
	}
	return filepath.Join(r.appDir(file.App.String()), file.Path)
}

func (r *rig) OpenAppFile(_ context.Context, file ports.AppFile) (*os.File, error) {
	r.opened.Add(1)
	if fault := r.fault.Load(); fault != nil {
		return nil, *fault
	}
	return os.Open(r.pathOf(file))
}

func (r *rig) RemoveAppFile(_ context.Context, file ports.AppFile) (bool, error) {
	return os.Remove(r.pathOf(file)) == nil, nil
}

func (*rig) RemoveAppFiles(context.Context, ports.AppFile, string) error {
	return errors.ErrUnsupported
}

func (r *rig) appDir(app string) string { return r.disk + "/usercache/alice/appcache/" + app }

// path is that of a file of the executor that [client.register] registers, which has one subdirectory.
func (r *rig) path(name string) string { return r.appDir(open) + "/blockmgr-1/00/" + name }

// write replaces a file, as Spark does.
func (r *rig) write(name string, content []byte) {
	must(r.t, os.MkdirAll(r.path(""), 0o700))
	must(r.t, os.WriteFile(r.path("new"), content, 0o600))
	must(r.t, os.Rename(r.path("new"), r.path(name)))
}

func (r *rig) output(mapID int, partitions ...string) {
	index, data := encode(int64(0)), ""
	for _, partition := range partitions {
		data += partition
		index = append(index, encode(int64(len(data)))...)
	}
	r.write(fmt.Sprintf("shuffle_0_%d_0.index", mapID), index)
	r.write(fmt.Sprintf("shuffle_0_%d_0.data", mapID), []byte(data))
}

// encode takes a byte slice as it is, and an int for 32 bits.
func encode(fields ...any) (out []byte) {
	for _, field := range fields {
		switch f := field.(type) {
		case int:
			out = binary.BigEndian.AppendUint32(out, uint32(f))
		case string:
			out = append(append(out, encode(len(f))...), f...)
		case []string:
			out = append(out, encode(len(f))...)
			for _, item := range f {
				out = append(out, encode(item)...)
			}
		default:
			out, _ = binary.Append(out, binary.BigEndian, f)
		}
	}
	return out
}

func frame(kind byte, fields ...any) []byte {
	content := encode(fields...)
	return encode(int64(9+len(content)), kind, content)
}

func rpc(kind byte, fields ...any) []byte {
	return frame(3, int64(77), string(encode(kind, encode(fields...))))
}

func registration(app, executor string, subdirs int, dirs ...string) []byte {
	return rpc(2, app, executor, dirs, subdirs, "sort")
}

func openBlocks(app string, names ...string) []byte { return rpc(0, app, "1", names) }

type client struct {
	*rig
	net.Conn
}

func (r *rig) dial() client {
	conn, err := net.Dial("tcp", r.address)
	must(r.t, err)
	r.t.Cleanup(func() { conn.Close() })
	return client{r, conn}
}

// registered returns a client that has registered the executor 1 of the open application.
func (r *rig) registered() client {
	c := r.dial()
	wantText(r.t, c.register(open), "")
	return c
}

func (c client) register(app string) string {
	return c.ask(registration(app, "1", 1, c.appDir(app)+"/blockmgr-1"))
}

const closed = "(closed)"

func (c client) ask(request []byte) string {
	if _, err := c.Write(request); err != nil {
		return closed
	}
	return c.answer()
}

// answer returns the body of the next frame, or the text of a failure.
func (c client) answer() string {
	var length int64
	if binary.Read(c, binary.BigEndian, &length) != nil {
		return closed
	}
	content := make([]byte, length-8)
	if _, err := io.ReadFull(c, content); err != nil {
		return closed
	}
	return string(content[map[byte]int{1: 13, 2: 17, 4: 13, 5: 13}[content[0]]:])
}

func (c client) openStream(app string, names ...string) int64 {
	c.t.Helper()
	handle := c.ask(openBlocks(app, names...))
	if len(handle) != 13 {
		c.t.Fatalf("the answer is no stream: %q", handle)
	}
	return int64(binary.BigEndian.Uint64([]byte(handle[1:])))
}

func (c client) chunk(stream int64, number int) string { return c.ask(frame(0, stream, number)) }

func (c client) fetch(name string) string {
	c.t.Helper()
	return c.chunk(c.openStream(open, name), 0)
}

func wantText(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("the answer is %.200q, want %.200q", got, want)
	}
}

func wantPhrases(t testing.TB, got string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(got, phrase) {
			t.Errorf("the answer is %.400q, want %q in it", got, phrase)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

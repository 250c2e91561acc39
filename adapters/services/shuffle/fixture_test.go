package shuffle

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"bobbin/domain"
	"bobbin/ports"
)

const (
	job    = "job_1700000000000_0007"
	secret = "sesame"
)

// rig is a server whose node has one job, with its outputs in one directory.
type rig struct {
	ports.Applications
	// removed has the paths that were to go, with * for a prefix.
	removed   chan string
	t         *testing.T
	dir       string
	port      int
	client    *http.Client
	starting  atomic.Bool
	indexRead atomic.Int32
	// asked counts the questions to the node whose answers are settled.
	asked atomic.Int32
}

func start(t *testing.T, options Options) *rig {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	r := &rig{t: t, removed: make(chan string, 10), dir: t.TempDir(), port: listener.Addr().(*net.TCPAddr).Port, client: newClient(t)}
	options.Algorithm, options.IdleTimeout = "HmacSHA256", time.Hour
	server, err := options.Open(ports.ServiceNode{Name: "any", Port: r.port, Descriptors: 3000, Apps: r, Files: r, Log: slog.New(slog.DiscardHandler)})
	must(t, err)
	served := make(chan error)
	go func() { served <- server.Serve(listener, nil) }()
	t.Cleanup(func() {
		server.Close()
		must(t, <-served)
	})
	return r
}

func newClient(t *testing.T) *http.Client {
	client := &http.Client{Transport: &http.Transport{}}
	t.Cleanup(client.CloseIdleConnections)
	return client
}

func (r *rig) Application(_ context.Context, id domain.AppID) (ports.Application, error) {
	starting := r.starting.Load()
	r.asked.Add(1)
	switch {
	case starting:
		return ports.Application{}, &domain.RefusalError{Reason: domain.RefusedNotReady, Message: "starting"}
	case id.Seq == 7:
		token := "\x8f\xc8" + strings.Repeat("i", 200) + "\x06" + secret + "\x04kind\x00"
		return ports.Application{Services: map[string][]byte{"any": []byte(token)}}, nil
	case id.Seq == 8:
		return ports.Application{}, nil
	default:
		return ports.Application{}, &domain.RefusalError{Reason: domain.RefusedUnknown}
	}
}

// OpenAppFile finds dag_1/output/a/file.out.index as dag_1-a.index, and output/a/file.out as a.
func (r *rig) OpenAppFile(_ context.Context, file ports.AppFile) (*os.File, error) {
	if strings.HasSuffix(file.Path, ".index") {
		r.indexRead.Add(1)
	}
	return os.Open(filepath.Join(r.dir, strings.NewReplacer("/output/", "-", "output/", "", "/file.out", "").Replace(file.Path)))
}

func (r *rig) RemoveAppFile(_ context.Context, file ports.AppFile) (bool, error) {
	r.removed <- file.Path
	return true, nil
}

func (r *rig) RemoveAppFiles(_ context.Context, dir ports.AppFile, prefix string) error {
	r.removed <- dir.Path + "/" + prefix + "*"
	return nil
}

func indexOf(partitions ...partition) (content []byte) {
	for _, p := range partitions {
		content, _ = binary.Append(content, binary.BigEndian, []int64{p.offset, p.raw, p.stored})
	}
	return binary.BigEndian.AppendUint64(content, uint64(crc32.ChecksumIEEE(content)))
}

func (r *rig) write(name string, content []byte) {
	must(r.t, os.WriteFile(filepath.Join(r.dir, name), content, 0o600))
}

// output claims that each partition is twice as long once it is decompressed.
func (r *rig) output(attempt string, shares ...string) {
	var partitions []partition
	var offset int64
	for _, share := range shares {
		size := int64(len(share))
		partitions, offset = append(partitions, partition{offset: offset, raw: 2 * size, stored: size}), offset+size
	}
	r.write(attempt, []byte(strings.Join(shares, "")))
	r.write(attempt+".index", indexOf(partitions...))
}

func signed(key, text string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(text))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func (r *rig) request(query string) *http.Request {
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodGet, fmt.Sprintf("http://127.0.0.1:%d/mapOutput?%s", r.port, query), nil)
	must(r.t, err)
	request.Header = http.Header{"Name": {"mapreduce"}, "Version": {"1.0.0"}, "Urlhash": {signed(secret, fmt.Sprint(r.port, "/mapOutput?", query))}}
	return request
}

type reply struct {
	status int
	header http.Header
	body   string
	closed bool
}

func (r *rig) do(client *http.Client, request *http.Request) reply {
	r.t.Helper()
	response, err := client.Do(request)
	must(r.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(r.t, err)
	return reply{status: response.StatusCode, header: response.Header, body: string(body), closed: response.Close}
}

func (r *rig) fetch(maps string) reply {
	r.t.Helper()
	return r.do(r.client, r.request("job="+job+"&reduce=1&map="+maps))
}

func (got reply) want(t *testing.T, status int, phrase string) {
	t.Helper()
	if got.status != status || !strings.Contains(got.body, phrase) {
		t.Errorf("the answer is %d %.200q, want %d with %q", got.status, got.body, status, phrase)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

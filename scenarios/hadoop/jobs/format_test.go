package jobs

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"bobbin/adapters/aggregator"
	"bobbin/domain"
	"bobbin/ports"
	"bobbin/scenarios/internal/lab"
)

// prefixes is a set of logs that are all beginnings of one file.
type prefixes struct {
	ports.Logs
	file string
	logs []ports.ContainerLogs
}

func (p prefixes) ListLogs(context.Context, ports.LogScope) ([]ports.ContainerLogs, error) {
	return p.logs, nil
}

func (p prefixes) OpenLog(context.Context, ports.LogScope, ports.LogFile) (*os.File, error) {
	return os.Open(p.file)
}

// The sizes put lengths and offsets on both sides of each step in the format's encoding of numbers.
func TestHadoopReadsLogsOfEverySize(t *testing.T) {
	l := lab.ForTest(t, lab.Options{LogLevel: "WARN"})
	source := prefixes{file: t.TempDir() + "/log"}
	noise := make([]byte, 2<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	must(t, os.WriteFile(source.file, noise, 0o600))
	must(t, os.Truncate(source.file, 135<<20))

	app := domain.AppID{Cluster: 1, Seq: 1}
	want := "alice {VIEW_APP=bob,é 𝄞}\n"
	for i, size := range []int64{0, 1, 32, 33, 127, 128, 5119, 5120, 5121, 65536, 65537, 300_000, 1<<20 + 1, 135 << 20, 7} {
		id := domain.ContainerID{Attempt: domain.AttemptID{App: app, Seq: 1}, Seq: int64(i + 1)}
		source.logs = append(source.logs, ports.ContainerLogs{Container: id, Files: []ports.LogFile{{Container: id, Name: "a\xff", Size: size}, {Container: id, Name: "b"}}})
		file, err := os.Open(source.file)
		must(t, err)
		sum := sha256.New()
		_, err = io.CopyN(sum, file, size)
		must(t, err)
		file.Close()
		want += fmt.Sprintf("%s a\ufffd %x\n%[1]s b %[3]x\n", id, sum.Sum(nil), sha256.Sum256(nil))
	}
	var paths []string
	for _, options := range []aggregator.Options{{}, {Compress: true}, {Format: aggregator.Indexed}, {Format: aggregator.Indexed, Compress: true}} {
		options.Root, options.Node, options.Suffix = "file://"+t.TempDir(), "n:1", fmt.Sprint("format", options.Format)
		saved, err := aggregator.New(source, options, nil).AggregateLogs(t.Context(),
			domain.AggregateLogs{App: app, Tenant: domain.Tenant{User: "alice"}, Spec: &domain.AppSpec{Viewers: "bob,é 𝄞"}, Stamp: time.Now(), Everything: true}, nil)
		must(t, err)
		paths = append(paths, "file://"+saved.Path)
	}
	got := launch(t, l.Command(t.Context(), "", "testdata/ReadLogs.java", paths...)).wait()
	if diff := cmp.Diff(strings.Repeat(want, len(paths)), got); diff != "" {
		t.Errorf("(-written +read):\n%s", diff)
	}
}

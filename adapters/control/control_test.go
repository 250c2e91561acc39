package control

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"bobbin/domain"
)

const uid domain.UID = 7

type fixedNode struct{ err error }

func (n fixedNode) Inspect(context.Context) (domain.Inventory, error) {
	return domain.Inventory{Free: []domain.UID{uid}}, n.err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serveDeep listens at a path too long for a socket's address.
func serveDeep(t *testing.T, node Inspector, journal *Journal) *Server {
	t.Helper()
	path := filepath.Join(t.TempDir(), strings.Repeat("deep", 50))
	must(t, os.Mkdir(path, 0o700))
	dir, err := os.OpenRoot(path)
	must(t, err)
	t.Cleanup(func() { dir.Close() })
	server, err := Serve(dir, Sources{Reporter: NewReporter("", node, journal)})
	must(t, err)
	t.Cleanup(server.Close)
	return server
}

func TestAStoryIsTheSubjectsLatestChanges(t *testing.T) {
	journal := &Journal{}
	scrub := domain.Transition{From: domain.LeaseFree, To: domain.LeaseScrubbing}
	for i := range historyLength {
		journal.Observe(time.Now(), nil, []domain.Effect{
			domain.Changed{Subject: uid.Subject(), Transition: scrub, Detail: strconv.Itoa(i)}, domain.Halt{}, domain.Changed{Transition: scrub},
		})
	}
	journal.Observe(time.Now(), nil, []domain.Effect{domain.Changed{Subject: uid.Subject(), Transition: scrub, Detail: strings.Repeat("€", 1000)}})
	report, err := Client{serveDeep(t, fixedNode{}, journal).dir.Name()}.Report(t.Context(), uid.Subject())
	must(t, err)
	if len(report.Inventory.Free) != 1 || len(report.Story) != historyLength/2 {
		t.Fatalf("the report has the free uids %v and %d changes", report.Inventory.Free, len(report.Story))
	}
	first, last := report.Story[0], report.Story[len(report.Story)-1]
	if first.Detail != strconv.Itoa(historyLength/2+1) || last.Detail != strings.Repeat("€", detailBytes/3)+"..." {
		t.Errorf("the story runs from %+v to %+v", first, last)
	}
}

func TestASilentClientHoldsUpNeitherOthersNorTheStop(t *testing.T) {
	server := serveDeep(t, fixedNode{}, &Journal{})
	silent, err := dial(t.Context(), server.dir.Name())
	must(t, err)
	defer silent.Close()
	_, err = (Client{server.dir.Name()}).Report(t.Context(), domain.Subject{})
	must(t, err)
	server.Close()
	_, err = io.ReadAll(silent)
	must(t, err)
	if _, err := (Client{server.dir.Name()}).Report(t.Context(), domain.Subject{}); !errors.Is(err, ErrNoNode) {
		t.Errorf("after the stop: %v", err)
	}
}

func TestAnEndlessQuestionIsCutOff(t *testing.T) {
	conn, err := dial(t.Context(), serveDeep(t, fixedNode{}, &Journal{}).dir.Name())
	must(t, err)
	defer conn.Close()
	_, err = io.WriteString(conn, `{"Subject":"`+strings.Repeat("x", 32<<10))
	must(t, err)
	if answer, _ := io.ReadAll(conn); !strings.Contains(string(answer), "longer than 32768 bytes") {
		t.Errorf("got %q", answer)
	}
}

func TestANodesErrorReachesTheClient(t *testing.T) {
	server := serveDeep(t, fixedNode{errors.New("it has stopped")}, &Journal{})
	if _, err := (Client{server.dir.Name()}).Report(t.Context(), domain.Subject{}); err == nil || !strings.Contains(err.Error(), "it has stopped") {
		t.Errorf("got %v", err)
	}
}

func TestALinkToASocketIsNotFollowed(t *testing.T) {
	dir, server := t.TempDir(), serveDeep(t, fixedNode{}, &Journal{})
	must(t, os.Symlink(filepath.Join(server.dir.Name(), socketName), filepath.Join(dir, socketName)))
	if _, err := (Client{dir}).Report(t.Context(), domain.Subject{}); err == nil || !strings.Contains(err.Error(), "is not a socket") {
		t.Errorf("got %v", err)
	}
}

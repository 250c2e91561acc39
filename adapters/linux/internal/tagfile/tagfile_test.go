package tagfile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/benbjohnson/clock"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/domain/tags"
)

var must = linuxtest.Must

// desk has a follower that looks at its file only when the test says.
type desk struct {
	*Follower
	t        *testing.T
	dir      string
	prepared []tags.Tag
}

const unpreparable = 0xbad

func withDefault(tag tags.Tag) string { return fmt.Sprintf(`{"default-network-tag-id": "%s"}`, tag) }

// newDesk reaches the file through a link to its directory, as Kubernetes does.
func newDesk(t *testing.T) *desk {
	d := &desk{t: t, dir: t.TempDir()}
	d.write("first/tags.json", withDefault(1))
	must(t, os.Symlink("first", d.path("current")))
	var err error
	d.Follower, err = Open(Options{File: d.path("current/tags.json"), Clock: clock.NewMock(), Warn: func(string) {}, Prepare: func(tag tags.Tag) error {
		if tag == unpreparable {
			return errors.New("out of cgroups")
		}
		d.prepared = append(d.prepared, tag)
		return nil
	}})
	must(t, err)
	return d
}

func (d *desk) path(name string) string { return filepath.Join(d.dir, name) }

func (d *desk) write(name, content string) {
	must(d.t, errors.Join(os.MkdirAll(filepath.Dir(d.path(name)), 0o755), os.WriteFile(d.path(name), []byte(content), 0o644)))
}

// look polls once, and checks the outcome.
func (d *desk) look(news bool, tag tags.Tag, problem string) {
	d.t.Helper()
	before := d.latest().Version
	d.poll()
	got := d.latest()
	if (got.Version != before) != news || got.Mapping.Default.Tag != tag || (got.Problem == "") != (problem == "") || !strings.Contains(got.Problem, problem) {
		d.t.Fatalf("after version %s got %+v; want news: %v, the tag %s and the problem %q", before, got, news, tag, problem)
	}
	if !slices.Contains(d.prepared, tag) {
		d.t.Fatalf("%s was handed out unprepared", tag)
	}
}

func TestEachWayOfChangingTheFileIsSeen(t *testing.T) {
	d := newDesk(t)
	d.look(false, 1, "")
	d.write("first/tags.json", withDefault(2))
	d.look(true, 2, "")

	d.write("first/new", withDefault(3))
	must(t, os.Rename(d.path("first/new"), d.path("first/tags.json")))
	d.look(true, 3, "")

	d.write("second/tags.json", withDefault(4))
	must(t, errors.Join(os.Symlink("second", d.path("next")), os.Rename(d.path("next"), d.path("current"))))
	d.look(true, 4, "")
	d.look(false, 4, "")

	d.write("second/tags.json", "") // a writer that has only truncated so far
	d.look(false, 4, "")
	d.write("second/tags.json", withDefault(5))
	d.look(true, 5, "")
}

func TestABrokenFileIsReportedOnceAndKeepsTheLastGoodMapping(t *testing.T) {
	d := newDesk(t)
	for problem, breakIt := range map[string]func(){
		"tags.json:2:":   func() { d.write("first/tags.json", "{\n]") },
		"no such file":   func() { must(t, os.Remove(d.path("first/tags.json"))) },
		"out of cgroups": func() { d.write("first/tags.json", withDefault(unpreparable)) },
		"larger than":    func() { must(t, os.Truncate(d.path("first/tags.json"), maxBytes+1)) },
	} {
		breakIt()
		d.look(false, 1, "")
		d.look(true, 1, problem)
		d.look(false, 1, problem)
		d.write("first/tags.json", withDefault(1))
		d.look(true, 1, "")
	}
}

func TestAwaitReturnsOnlyWithNews(t *testing.T) {
	d := newDesk(t)
	first, err := d.Await(t.Context(), "")
	must(t, err)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = d.Await(cancelled, first.Version)
	linuxtest.Refused(t, err, "canceled")

	d.write("first/tags.json", withDefault(2))
	d.Reload() // the clock stands still, so nothing else reads it
	if next, err := d.Await(t.Context(), first.Version); next.Mapping.Default.Tag != 2 || err != nil {
		t.Errorf("after a reload: %+v, %v", next, err)
	}
}

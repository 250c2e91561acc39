package porttest

import (
	"context"
	"testing"
	"time"

	"bobbin/domain"
	"bobbin/ports"
)

// Archive is a host's logs, and the remote store that an [ports.Aggregator] takes them to.
type Archive struct {
	Aggregator ports.Aggregator
	// Write gives a container a log, and Remove takes all of an application's off the host.
	Write  func(id domain.ContainerID)
	Remove func(id domain.AppID)
	// Local lists the containers that have a log on the host, and Saved has one for each copy in the store. Both are sorted.
	Local, Saved func(id domain.AppID) []domain.ContainerID
}

// Aggregator is the contract of [ports.Aggregator].
func Aggregator(t *testing.T, newArchive func(*testing.T) Archive) {
	type ids = []domain.ContainerID
	one, two, three := container(1, 1), container(1, 2), container(1, 3)
	stamp := time.UnixMilli(1_700_000_000_123)
	last := domain.AggregateLogs{App: app(1), Tenant: domain.Tenant{User: "alice"}, Spec: &domain.AppSpec{}, Stamp: stamp, Everything: true}
	run := func(name string, test func(t *testing.T, a Archive, upload func(domain.AggregateLogs) int)) {
		t.Run(name, func(t *testing.T) {
			a := newArchive(t)
			for _, id := range (ids{one, two, container(2, 1)}) {
				a.Write(id)
			}
			test(t, a, func(request domain.AggregateLogs) int {
				t.Helper()
				saved, err := a.Aggregator.AggregateLogs(t.Context(), request, nil)
				must(t, err)
				equal(t, "missed", saved.Missed, "")
				equal(t, "there is a path", saved.Path != "", saved.Files > 0)
				return saved.Files
			})
			equal(t, "another application's saved logs", a.Saved(app(2)), nil)
		})
	}

	run("the last upload deletes nothing, and its repetition replaces it", func(t *testing.T, a Archive, upload func(domain.AggregateLogs) int) {
		equal(t, "files", upload(last), 2)
		a.Write(three)
		equal(t, "files", upload(last), 3)
		equal(t, "saved", a.Saved(app(1)), ids{one, two, three})
		equal(t, "local", a.Local(app(1)), ids{one, two, three})
	})
	run("neither another stamp nor fewer logs replace it", func(t *testing.T, a Archive, upload func(domain.AggregateLogs) int) {
		upload(last)
		a.Remove(app(1))
		equal(t, "files", upload(last), 0)
		a.Write(three)
		upload(last)
		later := last
		later.Stamp = stamp.Add(time.Hour)
		upload(later)
		equal(t, "saved", a.Saved(app(1)), ids{one, two, three, three})
	})
	run("only the listed containers are taken", func(t *testing.T, a Archive, upload func(domain.AggregateLogs) int) {
		some := last
		some.Everything, some.Ended = false, ids{two, three}
		equal(t, "files", upload(some), 1)
		equal(t, "saved", a.Saved(app(1)), ids{two})
		saved, err := a.Aggregator.AggregateLogs(t.Context(), some, nil)
		must(t, err)
		equal(t, "the files left out", saved.Unwanted, 1)
	})
	run("a rolling upload deletes what it has saved, and replaces nothing", func(t *testing.T, a Archive, upload func(domain.AggregateLogs) int) {
		roll := domain.AggregateLogs{App: app(1), Tenant: last.Tenant, Ended: ids{one}, Running: ids{two}, Spec: &domain.AppSpec{
			Logs: domain.LogRules{Rolled: domain.NameFilter{Include: "rolled"}},
		}}
		equal(t, "files", upload(roll), 1)
		equal(t, "local", a.Local(app(1)), ids{two})
		roll.Ended, roll.Running = ids{one, two}, nil
		equal(t, "files", upload(roll), 1)
		equal(t, "saved", a.Saved(app(1)), ids{one, two})
	})
	run("a cancelled upload fails", func(t *testing.T, a Archive, _ func(domain.AggregateLogs) int) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := a.Aggregator.AggregateLogs(ctx, last, nil)
		mustFail(t, "the upload", err)
		equal(t, "saved", a.Saved(app(1)), nil)
	})
}

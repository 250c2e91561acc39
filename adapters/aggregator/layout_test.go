package aggregator_test

import (
	"path/filepath"
	"testing"
	"time"

	"bobbin/adapters/aggregator"
	"bobbin/domain"
)

func TestLogsGoWhereTheReleaseOfTheResourceManagerLooks(t *testing.T) {
	const plain, byFormat, buckets = "old-root/alice/logs", "root/alice/logs-tfile", "root/alice/bucket-logs-tfile/0042"
	app := domain.AppID{Cluster: 1, Seq: 10_042}
	wantIn := func(want, version string, layout aggregator.Layout) {
		t.Helper()
		f, top := newFixture(t), t.TempDir()
		f.options.Root, f.options.Layout = filepath.Join(top, "root"), layout
		f.options.Plain = aggregator.Location{Root: filepath.Join(top, "old-root"), Suffix: "logs"}
		f.write(domain.ContainerID{Attempt: domain.AttemptID{App: app, Seq: 1}, Seq: 1}, "stdout")
		saved, err := aggregator.New(f, f.options, nil).AggregateLogs(t.Context(), domain.AggregateLogs{
			App: app, Tenant: domain.Tenant{User: "alice"}, Spec: &domain.AppSpec{}, Stamp: time.Unix(1, 0), Everything: true, ManagerVersion: version,
		}, nil)
		if want = filepath.Join(top, want, app.String(), "worker_8041"); err != nil || saved.Path != want {
			t.Errorf("%q and %q: got %s, %v; want %s", version, layout, saved.Path, err, want)
		}
	}
	for want, versions := range map[string][]string{
		plain:    {"2.7.3.2.6.5.0-292", "2.10.2", "3.0.0-cdh6.3.2", "3.0.3", "3.1.1.3.1.4.0-315", "3.1.2", "3.2.0"},
		byFormat: {"3.1.3", "3.1.4", "3.2.1-amzn-3", "3.2.4", "3.2.10"},
		buckets:  {"3.3.0", "3.3.6-amzn-1", "3.4-SNAPSHOT", "3.10.0", "4.0.0", "Unknown", ""},
	} {
		for _, version := range versions {
			wantIn(want, version, "")
		}
	}
	wantIn(buckets, "3.1.1.7.1.7.0-551", aggregator.Buckets)
	wantIn(plain, "3.5.0", aggregator.Plain)
}

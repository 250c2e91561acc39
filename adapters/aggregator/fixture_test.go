package aggregator_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"bobbin/adapters/aggregator"
	"bobbin/domain"
	"bobbin/ports"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is a log directory, read as the warden would, and a root under a file: URL. Each container counts as a disk.
type fixture struct {
	t          testing.TB
	local      string
	options    aggregator.Options
	beforeOpen func(path string)
}

func newFixture(t testing.TB) *fixture {
	return &fixture{t: t, local: t.TempDir(), beforeOpen: func(string) {}, options: aggregator.Options{
		FileSystems: map[string]string{"fs.defaultFS": "file:///"}, Root: filepath.Join(t.TempDir(), "logs"), Suffix: "logs-tfile", Node: "worker:8041",
	}}
}

func (f *fixture) path(id domain.ContainerID, name string) string {
	return filepath.Join(f.local, id.App().String(), id.String(), name)
}

// write gives each log a text by which it can be found in an upload that is not compressed.
func (f *fixture) write(id domain.ContainerID, names ...string) {
	must(f.t, os.MkdirAll(f.path(id, ""), 0o700))
	for _, name := range names {
		must(f.t, os.WriteFile(f.path(id, name), []byte("<"+id.String()+"/"+name+">"), 0o600))
	}
}

func (f *fixture) uploads(id domain.AppID) []string {
	paths, err := filepath.Glob(filepath.Join(f.options.Root, "alice", "bucket-logs-tfile", "*", id.String(), "*"))
	must(f.t, err)
	return paths
}

var mark = regexp.MustCompile(`<(container_[^>]*)>`)

func (f *fixture) saved(id domain.AppID) (marks []string) {
	for _, path := range f.uploads(id) {
		content, err := os.ReadFile(path)
		must(f.t, err)
		for _, match := range mark.FindAllSubmatch(content, -1) {
			marks = append(marks, string(match[1]))
		}
	}
	slices.Sort(marks)
	return marks
}

func (f *fixture) ListLogs(_ context.Context, scope ports.LogScope) (all []ports.ContainerLogs, _ error) {
	dirs, _ := os.ReadDir(filepath.Join(f.local, scope.App.String()))
	for _, dir := range dirs {
		var logs ports.ContainerLogs
		must(f.t, logs.Container.UnmarshalText([]byte(dir.Name())))
		entries, err := os.ReadDir(f.path(logs.Container, ""))
		must(f.t, err)
		for _, entry := range entries {
			info, err := entry.Info()
			must(f.t, err)
			logs.Files = append(logs.Files, ports.LogFile{Container: logs.Container, Disk: dir.Name(), Name: entry.Name(), Size: info.Size(), Modified: info.ModTime()})
		}
		all = append(all, logs)
	}
	return all, nil
}

func (f *fixture) OpenLog(_ context.Context, _ ports.LogScope, file ports.LogFile) (*os.File, error) {
	f.beforeOpen(f.path(file.Container, file.Name))
	return os.Open(f.path(file.Container, file.Name))
}

func (f *fixture) RemoveLog(_ context.Context, _ ports.LogScope, file ports.LogFile) (bool, error) {
	err := os.Remove(f.path(file.Container, file.Name))
	return err == nil || errors.Is(err, os.ErrNotExist), err
}

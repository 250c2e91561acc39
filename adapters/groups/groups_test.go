package groups

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/benbjohnson/clock"
)

// nameService stands in for the C library's programs. It returns a function that sets what getent does.
func nameService(t *testing.T) func(script string) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	write := func(name, script string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	write("id", "echo 1")
	return func(script string) { write("getent", script) }
}

func TestAnswersAreCachedAndFailuresAreNot(t *testing.T) {
	answer, mock := nameService(t), clock.NewMock()
	m := New(Options{Sources: []Source{{}}, Keep: 300 * time.Second, KeepEmpty: 30 * time.Second})
	m.clock = mock
	for _, step := range []struct {
		after  time.Duration
		groups string // what getent does for them
		want   []string
		fails  bool
	}{
		{groups: "exit 1", fails: true},
		{groups: "exit 2"},
		{after: 29 * time.Second, groups: "echo late:x:1:"},
		{after: time.Second, groups: "echo 'domain users:x:1:'; exit 2", want: []string{"domain users"}},
		{after: 299 * time.Second, groups: "exit 1", want: []string{"domain users"}},
		{after: time.Second, groups: "exit 1", fails: true},
	} {
		mock.Add(step.after)
		answer(`if [ $1 = passwd ]; then echo ann:x:1:1; else ` + step.groups + `; fi`)
		if got, err := m.Groups(t.Context(), "ann"); !slices.Equal(got, step.want) || err != nil != step.fails {
			t.Fatalf("%+v gives %q and %v", step, got, err)
		}
	}
}

func TestANumberIsNotTakenForAUid(t *testing.T) {
	if got, _ := hostGroups(t.Context(), "0"); len(got) > 0 {
		t.Errorf("the user 0 has the groups %q", got)
	}
	if got, err := hostGroups(t.Context(), "root"); err != nil || !slices.Contains(got, "root") {
		t.Errorf("root has the groups %q: %v", got, err)
	}
}

func TestAnUnknownUserIsAFailureWhereADirectoryCouldBeDown(t *testing.T) {
	for switches, fails := range map[string]bool{
		"": false, "passwd: files systemd # sss\nhosts: dns": false, "passwd:compat [ NOTFOUND=return ] db": false,
		"passwd: files sss": true, "group: files\n passwd:\tfiles [SUCCESS=return] winbind": true,
	} {
		if err := doubt("passwd", "ann", switches); err != nil != fails {
			t.Errorf("with %q: %v", switches, err)
		}
	}
}

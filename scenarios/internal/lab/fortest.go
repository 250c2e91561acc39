package lab

import (
	"bobbin/scenarios/internal/probe"

	"os/exec"
	"testing"
)

// ForTest returns a lab with the daemons started, and closes it when the test ends.
// It skips the test if a tool is missing, and shows the end of each log if the test fails.
func ForTest(t testing.TB, options Options, daemons ...Daemon) *Lab {
	t.Helper()
	if err := checkTools(options); err != nil {
		t.Skipf("cannot run Hadoop; `.ci/task test` installs what it needs: %v", err)
	}
	l, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			l.showLogs(t)
		}
		if err := l.Close(); err != nil {
			t.Error(err)
		}
	})
	if err := l.Start(daemons...); err != nil {
		t.Fatal(err)
	}
	return l
}

// Await is [probe.Await], but fails at once if a daemon dies.
func (l *Lab) Await(t testing.TB, what string, condition func() bool) {
	t.Helper()
	probe.Await(t, what, func() bool {
		if err := l.Check(); err != nil {
			t.Fatal(err)
		}
		return condition()
	})
}

func checkTools(options Options) error {
	if _, err := findJavaHome(); err != nil {
		return err
	}
	if dir, err := jarsDir(); err != nil || !exists(dir) {
		if _, err := exec.LookPath("mvn"); err != nil {
			return err
		}
	}
	if options.Kerberos {
		for _, tool := range []string{"krb5kdc", "kadmin.local", "kinit"} {
			if _, err := exec.LookPath(findKerberosTool(tool)); err != nil {
				return err
			}
		}
	}
	if options.Native {
		_, err := exec.LookPath("cc")
		return err
	}
	return nil
}

func (l *Lab) showLogs(t testing.TB) {
	t.Helper()
	for _, daemon := range []Daemon{NameNode, DataNode, ResourceManager, SharedCacheManager, NodeManager, Bobbin, SecondNameNode, SecondResourceManager, SecondBobbin, KDC} {
		if tail := l.logTail(daemon); tail != "" {
			t.Logf("the end of %s's log:\n%s", daemon, tail)
		}
	}
}

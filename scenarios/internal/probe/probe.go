// Package probe watches the host from outside Bobbin, for black-box tests.
// It shares no code with the Linux adapter, so that it cannot share a mistake.
package probe

import (
	"os"
	"testing"
	"time"
)

const (
	// patience only keeps a broken test from hanging.
	patience     = 2 * time.Minute
	pollInterval = 2 * time.Millisecond
)

// Await polls until condition holds, and fails the test if it never does.
func Await(t testing.TB, what string, condition func() bool) {
	t.Helper()
	began := time.Now()
	for !condition() {
		waited := time.Since(began)
		if waited > patience {
			t.Fatalf("gave up waiting for %s", what)
		}
		<-time.After(min(max(pollInterval, waited/10), 50*pollInterval))
	}
}

// IsRoot reports whether the test runs as root.
func IsRoot() bool { return os.Geteuid() == 0 }

// NeedRoot skips the test unless it runs as root.
func NeedRoot(t testing.TB) {
	t.Helper()
	if !IsRoot() {
		t.Skip("pool users, cgroups and mounts need root")
	}
}

// OpenDir returns a new directory in parent that every account can enter, and removes it when the test ends.
func OpenDir(t testing.TB, parent string) string {
	t.Helper()
	dir, err := MakeOpenDir(parent)
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return dir
}

// MakeOpenDir is [OpenDir] outside a test.
func MakeOpenDir(parent string) (string, error) {
	dir, err := os.MkdirTemp(parent, "bobbin-test-")
	if err != nil {
		return "", err
	}
	return dir, os.Chmod(dir, 0o755)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

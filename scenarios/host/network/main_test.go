package network

import (
	"runtime"
	"testing"

	"bobbin/scenarios/internal/lab"
)

// binary is the real one, where every account can run it.
var binary string

// A test changes its thread's namespaces. The main thread's are the process's, so it must never be that one.
func init() { runtime.LockOSThread() }

func TestMain(m *testing.M) {
	hadClasses := netCls().hierarchy != 0
	lab.RunWithBobbin(m, &binary)
	if hadClasses {
		return
	}
	if err := dissolveNetCls(); err != nil {
		panic(err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

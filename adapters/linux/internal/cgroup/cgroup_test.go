package cgroup

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/moby/sys/mountinfo"

	"bobbin/adapters/linux/internal/linuxtest"
)

var must = linuxtest.Must

func newGroup(t *testing.T) Group {
	t.Helper()
	linuxtest.NeedRoot(t)
	own, err := Find("")
	must(t, err)
	group := own.Child("bobbin-test-" + rand.Text())
	must(t, errors.Join(group.Make(), group.Make()))
	t.Cleanup(func() { must(t, errors.Join(group.Empty(context.Background()), group.Remove())) })
	return group
}

// startIn returns once the script has printed something.
func startIn(t *testing.T, group Group, script string) *exec.Cmd {
	t.Helper()
	must(t, group.Make())
	shell := exec.CommandContext(t.Context(), "/bin/sh", "-c", `echo $$ >"$0/cgroup.procs" || exit; `+script, string(group))
	output, err := shell.StdoutPipe()
	must(t, errors.Join(err, shell.Start()))
	_, err = bufio.NewReader(output).ReadByte()
	must(t, err)
	return shell
}

func TestOneKillWithoutTheKernelsHelpEndsThoseWhoKeepForking(t *testing.T) {
	group := newGroup(t)
	bystander := startIn(t, newGroup(t), "echo; exec sleep 1000")
	for _, script := range []string{"echo; while :; do (sleep 1000 &); sleep 0.01; done", `export HOP='sh -c "$HOP" &'; eval "$HOP"; echo; sleep 1000`} {
		forker := startIn(t, group.Child(rand.Text()), script)
		defer func() { linuxtest.Refused(t, forker.Wait(), "killed") }()
	}
	must(t, group.killEach())
	linuxtest.Await(t, "the group to empty", func() bool {
		populated, err := group.Populated()
		return !populated && err == nil
	})
	must(t, bystander.Process.Signal(syscall.SIGTERM))
	linuxtest.Refused(t, bystander.Wait(), "terminated")
}

func TestAHostWithOnlyV1GetsAHierarchyToTrackBy(t *testing.T) {
	linuxtest.InOwnMounts(t, func() {
		group := newGroup(t)
		path, err := group.HierarchyPath()
		must(t, err)
		mounts, err := mountinfo.GetMounts(mountinfo.FSTypeFilter("cgroup2"))
		must(t, err)
		for _, mount := range mounts {
			must(t, syscall.Unmount(mount.Mountpoint, syscall.MNT_DETACH))
			defer func() {
				must(t, errors.Join(syscall.Unmount(OwnMount, 0), syscall.Mount("cgroup2", mount.Mountpoint, "cgroup2", 0, "")))
			}()
		}
		must(t, syscall.Mount("run", "/run", "tmpfs", 0, ""))
		if _, err := Find(""); !errors.Is(err, ErrUnmounted) {
			t.Fatalf("it is still found: %v", err)
		}

		must(t, errors.Join(Provide(path+"/some.slice/unit"), Provide(path+"/some.slice/unit")))
		root, err := Find(path + "/some.slice/unit")
		if want := Group(OwnMount + path + "/some.slice/unit"); root != want || !root.Exists() {
			t.Errorf("the root is %q, want %q: %v", root, want, err)
		}
	})
}

func TestAGroupIsEmptiedAndRemovedWithThoseBeneathIt(t *testing.T) {
	group := newGroup(t)
	if found, err := Find(string(group)); found != group || err != nil {
		t.Errorf("by its path in the file system it is %q: %v", found, err)
	}

	shell := startIn(t, group.Child("leaf"), "setsid sleep 1000 & echo; wait")
	if pids, err := group.Child("leaf").Members(); len(pids) != 2 || err != nil {
		t.Errorf("its members are %v: %v", pids, err)
	}
	if !group.Holds(shell.Process.Pid) || group.Child("le").Holds(shell.Process.Pid) || group.Holds(os.Getpid()) {
		t.Error("it holds the wrong processes")
	}
	linuxtest.Refused(t, group.Remove(), "busy")

	must(t, group.Empty(t.Context()))
	linuxtest.Refused(t, shell.Wait(), "killed")
	must(t, group.Remove())
	if populated, err := group.Populated(); populated || group.Exists() || errors.Join(err, group.Kill()) != nil {
		t.Errorf("a group that has gone is not empty: %v", err)
	}
}

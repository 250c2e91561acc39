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

	"bobbin/adapters/linux/internal/linuxtest"
)

var must = linuxtest.Must

func TestAGroupIsEmptiedAndRemovedWithThoseBeneathIt(t *testing.T) {
	linuxtest.NeedRoot(t)
	own, err := Find("")
	must(t, err)
	group := own.Child("bobbin-test-" + rand.Text())
	must(t, errors.Join(group.Make(), group.Make()))
	t.Cleanup(func() { must(t, errors.Join(group.Empty(context.Background()), group.Remove())) })
	if found, err := Find(string(group)); found != group || err != nil {
		t.Errorf("by its path in the file system it is %q: %v", found, err)
	}

	leaf, err := group.Child("leaf").Open()
	must(t, err)
	defer leaf.Close()
	shell := exec.CommandContext(t.Context(), "/bin/sh", "-c", "setsid sleep 1000 & echo; wait")
	shell.SysProcAttr = &syscall.SysProcAttr{UseCgroupFD: true, CgroupFD: int(leaf.Fd())}
	output, err := shell.StdoutPipe()
	must(t, errors.Join(err, shell.Start()))
	_, err = bufio.NewReader(output).ReadByte()
	must(t, err)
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

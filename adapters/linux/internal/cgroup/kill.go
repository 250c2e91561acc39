package cgroup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/proc"
)

// Kill sends KILL to every process in and beneath it.
func (g Group) Kill() error {
	err := g.Set("cgroup.kill", "1") // which came with Linux 5.14
	if errors.Is(err, fs.ErrNotExist) && g.Exists() {
		return g.killEach()
	}
	return unlessGone(err)
}

// killEach stops them all first. One that is killed would make room, under the limit on processes, for another's fork.
func (g Group) killEach() error {
	_ = g.signalEach(unix.SIGSTOP) // whatever that has missed or failed at, the next meets too
	return g.signalEach(unix.SIGKILL)
}

// signalEach goes on until it finds no process that has not had the signal.
func (g Group) signalEach(signal unix.Signal) error {
	const mostRounds = 1000
	own, err := g.HierarchyPath()
	if err != nil {
		return err
	}
	belongs := func(pid int) bool {
		name, _ := of(pid)
		_, within := cutDir(name, own)
		return within
	}
	signalled := map[int]bool{}
	for range mostRounds {
		pids, err := g.allMembers()
		pids = slices.DeleteFunc(pids, func(pid int) bool { return signalled[pid] })
		if err := errors.Join(err, proc.Signal(pids, signal, belongs)); err != nil || len(pids) == 0 {
			return err
		}
		for _, pid := range pids {
			signalled[pid] = true
		}
	}
	return fmt.Errorf("the processes of %s fork faster than they can be signalled", g)
}

func (g Group) allMembers() ([]int, error) {
	pids, err := g.Members()
	children, failure := g.Children("")
	err = errors.Join(err, failure)
	for _, child := range children {
		theirs, failure := child.allMembers()
		pids, err = append(pids, theirs...), errors.Join(err, failure)
	}
	return pids, err
}

// Empty kills, and returns once no process is left.
func (g Group) Empty(ctx context.Context) error {
	return proc.Poll(ctx, func() (bool, error) {
		populated, err := g.Populated()
		if !populated {
			return true, err
		}
		return false, g.Kill()
	})
}

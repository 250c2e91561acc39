package host

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"bobbin/domain"
)

var errNoCgroups = errors.New("cannot make a cgroup")

// CheckHost implements [ports.Examiner].
func (h *Host) CheckHost(context.Context, domain.CheckHost) error {
	if _, _, err := h.Outcome(); err != nil || !h.WardenBroken {
		return err
	}
	return errNoCgroups
}

// RunScript implements [ports.Scripts]. One that nobody has written prints nothing.
func (h *Host) RunScript(_ context.Context, run domain.RunScript) (domain.ScriptResult, error) {
	_, _, err := h.Outcome()
	return h.Scripts[run.Script.Path], err
}

// CheckDisk implements [ports.Disks].
func (h *Host) CheckDisk(_ context.Context, check domain.CheckDisk) (domain.Space, error) {
	_, _, err := h.Outcome()
	if !slices.Contains(h.Dirs(), check.Disk) {
		return domain.Space{}, fmt.Errorf("%s is not a local directory", check.Disk)
	}
	d := h.disk(check.Disk)
	if d.withdrawn = d.Broken; d.withdrawn {
		return domain.Space{}, errBroken
	}
	d.Used.add(d.stranded, -1)
	d.stranded = Size{}
	space := domain.Space{Bytes: d.Capacity.Bytes, Inodes: d.Capacity.Inodes, FreeInodes: d.Capacity.Inodes - d.Used.Inodes}
	if !d.Full {
		space.FreeBytes = max(d.Capacity.Bytes-d.Used.Bytes-d.Foreign, 0)
	}
	return space, err
}

// strand gives up on what a uid has on withdrawn disks. Nothing can reach it, and it goes before its disk is used again.
func (h *Host) strand(uid domain.UID) {
	h.Files = slices.DeleteFunc(h.Files, func(f *File) bool {
		if f.Owner.UID != uid || !f.Disk.withdrawn {
			return false
		}
		f.Disk.stranded.add(f.Size, 1)
		return true
	})
}

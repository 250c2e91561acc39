package warden

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/shape"
	"bobbin/domain"
)

// shapingRecord names the interface that may have this node's qdisc.
const shapingRecord = "shaping"

func (w *Warden) openShaping() error {
	name, owner := w.config.Shaping.Interface, treeName(w.config.StateDir)
	if !w.privileged {
		return nil
	}
	last, err := w.records.Read(shapingRecord, 0)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(last) > 0 && string(last) != name {
		if err := shape.Withdraw(string(last), owner); err != nil {
			return fmt.Errorf("stop shaping the traffic of %s: %w", last, err)
		}
		if err := w.records.Remove(shapingRecord); err != nil {
			return err
		}
	}
	if name == "" {
		return nil
	}
	containers, err := w.branches.groups("container_")
	if err = errors.Join(err, w.records.Replace(shapingRecord, []byte(name), 0o600)); err != nil {
		return err
	}
	if w.shaper, err = shape.Open(w.config.Shaping, owner, containers); err != nil {
		return fmt.Errorf("shape the traffic of the interface %s: %w", name, err)
	}
	return nil
}

func (w *Warden) shape(group cgroup.Group) error {
	if w.shaper == nil {
		return nil
	}
	return w.shaper.Add(group)
}

// unshape removes the classes that a uid's cgroups leave behind, those with a prefix to their names.
func (w *Warden) unshape(uid domain.UID, prefix string) error {
	if w.shaper == nil {
		return nil
	}
	parent := cgroupIn("/", uid).Name()
	return w.shaper.Release(func(group cgroup.Group) bool {
		return strings.HasPrefix(group.Name(), prefix) && path.Base(path.Dir(string(group))) == parent && !group.Exists()
	})
}

func (w *Warden) closeShaping() {
	if w.shaper == nil {
		return
	}
	if err := w.shaper.Close(); err != nil {
		w.warn(fmt.Sprintf("cannot remove the qdisc of %s: %v", w.config.Shaping.Interface, err))
	}
}

package warden

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"bobbin/adapters/linux/internal/predecessor"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain/withdrawal"
)

// takeOver makes Bobbin's the directories that Hadoop's node was the last to use. It needs the tenancies.
func (w *Warden) takeOver() error {
	traces, err := predecessor.Find(slices.DeleteFunc(slices.Clone(w.config.LocalDirs), w.disks.hangs.has))
	if err = errors.Join(err, traces.Refusal()); err != nil {
		return err
	}
	if len(traces.Dirs) > 0 {
		if err := w.setHadoopAside(); err != nil {
			return fmt.Errorf("take over from Hadoop's NodeManager: %w", err)
		}
		w.warn("took over " + strings.Join(traces.Dirs, ", ") + " from Hadoop's NodeManager; its caches are being deleted, and its logs are kept for their retention")
	}
	w.clearAside()
	return nil
}

func (w *Warden) setHadoopAside() error {
	ctx := context.Background()
	if w.config.HadoopState != "" {
		if err := predecessor.RetireState(ctx, w.config.HadoopState); err != nil {
			return err
		}
	}
	for _, disk := range w.disks.logs {
		if err := predecessor.KeepLogs(ctx, disk, asOwner(w.config.Node), w.isLeasable); err != nil {
			w.warn(fmt.Sprintf("some logs of Hadoop's NodeManager keep their owners: %v", err))
		}
	}
	for name, disk := range w.disks.local {
		if err := predecessor.SetAside(disk); isDiskFault(err) { // one bad disk must not keep the node down
			w.noteDisk(name, withdrawal.Broken)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// takeOverLate is for a disk that comes back into service, and may have been out of it since Hadoop's time. The next start deletes.
func (w *Warden) takeOverLate(name string) error {
	disk, isLocal := w.disks.local[name]
	if !isLocal || w.checkInService(name) == nil {
		return nil
	}
	traces, err := predecessor.Find([]string{name})
	if err = errors.Join(err, traces.Refusal()); err != nil {
		return err
	}
	return predecessor.SetAside(disk)
}

// clearAside works beside the node, since Hadoop's caches may hold millions of files.
func (w *Warden) clearAside() {
	var dirs []safefs.Dir
	for _, disk := range w.disks.all() {
		if own, err := disk.Sub("."); err == nil {
			dirs = append(dirs, own)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	w.stopClearing = func() {
		cancel()
		<-done
	}
	go func() {
		defer close(done)
		for _, dir := range dirs {
			if err := predecessor.Clear(ctx, dir); err != nil && ctx.Err() == nil {
				w.warn(fmt.Sprintf("cannot delete all that Hadoop's NodeManager left; the next start tries again: %v", err))
			}
			dir.Close()
		}
	}()
}

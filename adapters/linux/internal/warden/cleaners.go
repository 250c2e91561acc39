package warden

import (
	"context"
	"time"

	"bobbin/adapters/internal/pause"
	"bobbin/adapters/linux/internal/claim"
	"bobbin/adapters/linux/internal/safefs"
)

// freshenEvery is well below the age at which any cleaner of /tmp removes a file.
const freshenEvery = time.Hour

// wardOffCleaners keeps the host's housekeeping out of the node's directories, which Hadoop's defaults put under /tmp.
// systemd-tmpfiles passes over a directory that is locked. Other cleaners go by a file's age.
func (w *Warden) wardOffCleaners() {
	ctx, cancel := context.WithCancel(context.Background())
	w.stopWarding = cancel // and no more, since a disk may hang
	w.anchor(w.records)
	w.ward(ctx, w.state, func() {
		w.state.TouchAll(ctx, safefs.JustRead)
		w.state.Touch(claim.LockName, safefs.JustWritten)
		w.records.TouchAll(ctx, safefs.JustWritten)
		w.store.TouchAll(ctx, safefs.JustWritten)
	})
	for _, disk := range w.disks.all() {
		w.anchor(disk)
		w.ward(ctx, disk, func() {
			disk.Touch(diskLockName, safefs.JustWritten)
			disk.TouchAll(ctx, safefs.JustRead) // jobs go by when their files were written
		})
	}
}

func (w *Warden) anchor(dir safefs.Dir) {
	if w.layout.isTemporary(dir.Path()) {
		dir.Anchor()
	}
}

func (w *Warden) ward(ctx context.Context, dir safefs.Dir, freshen func()) {
	dir.Share()
	isTemporary := w.layout.isTemporary(dir.Path())
	go func() {
		for pause.For(ctx, freshenEvery) {
			dir.Share() // a cleaner may have had the lock, or the directory been replaced
			if isTemporary {
				freshen()
			}
		}
	}()
}

package warden

import (
	"context"
	"maps"
	"slices"
	"time"

	"bobbin/adapters/linux/internal/safefs"
)

// freshenEvery is well below the age at which any cleaner of /tmp removes a file.
const freshenEvery = time.Hour

// wardOffCleaners keeps the host's housekeeping out of the node's directories, which Hadoop's defaults put under /tmp.
// systemd-tmpfiles passes over a directory that is locked. Other cleaners go by a file's age.
func (w *Warden) wardOffCleaners() {
	ctx, cancel := context.WithCancel(context.Background())
	w.stopWarding = cancel // and no more, since a disk may hang
	w.ward(ctx, w.state, safefs.Read)
	w.ward(ctx, w.records, safefs.Read|safefs.Written)
	for _, disk := range slices.AppendSeq(slices.Collect(maps.Values(w.disks.local)), maps.Values(w.disks.logs)) {
		w.ward(ctx, disk, safefs.Read)
	}
}

func (w *Warden) ward(ctx context.Context, dir safefs.Dir, times safefs.Times) {
	dir.Share()
	if !w.layout.isTemporary(dir.Path()) {
		return
	}
	go func() {
		for ticks := time.Tick(freshenEvery); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				dir.Share() // a cleaner may have had the lock, or the directory been replaced
				dir.Freshen(ctx, times)
			}
		}
	}()
}

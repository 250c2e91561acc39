package warden

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"sync/atomic"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
)

// Only RemoveLogs deletes an application's log directory. All else that finds one in its way gives it to the node.

// logLocks is how many applications' directories on one disk can change hands at once.
const logLocks = 256

// lockLogs is [disks.lock] for one application's directory, whose hand-over may be long.
func (d *disks) lockLogs(disk safefs.Dir, app domain.AppID) (unlock func()) {
	return d.lockName(disk.Path() + "\x00" + strconv.Itoa(int(app.Seq%logLocks)))
}

// takeLogs gives the node an application's directory on one disk, if isFormer accepts its owner.
func (d *disks) takeLogs(ctx context.Context, disk safefs.Dir, app domain.AppID, isFormer func(logs safefs.Dir) bool) error {
	defer d.lockLogs(disk, app)()
	return in(disk, app.String(), func(logs safefs.Dir) error {
		if !isFormer(logs) {
			return nil
		}
		return d.handOver(ctx, logs)
	})
}

func (d *disks) handOver(ctx context.Context, logs safefs.Dir) error {
	from, err := logs.OwnerOf(".")
	if err != nil || from == d.node.UID {
		return err
	}
	// The top goes last: while it is the tenant's, a scrub would find the rest.
	if from != 0 { // root's files may be links to anything
		if err := logs.HandOver(ctx, from, d.node); err != nil {
			return err
		}
	}
	return errors.Join(logs.Give(d.node, privateMode), logs.Sync())
}

// HandOverLogs implements [ports.Host].
func (w *Warden) HandOverLogs(ctx context.Context, request domain.HandOverLogs) (int64, error) {
	var bytes atomic.Int64 // a disk that hangs answers later
	err := w.disksInService().inLogs(".", func(disk safefs.Dir) error {
		err := w.disks.takeLogs(ctx, disk, request.App, func(logs safefs.Dir) bool {
			_, theirs := w.ownerIfTenants(logs, request.Tenant)
			return theirs
		})
		if err != nil || request.Enough <= 0 {
			return err
		}
		return in(disk, request.App.String(), func(logs safefs.Dir) error {
			bytes.Add(logs.Weigh(ctx, request.Enough))
			return nil
		})
	})
	return bytes.Load(), err
}

// rescueLogs gives the node all the logs that a uid still has.
func (d *disks) rescueLogs(ctx context.Context, uid domain.UID) error {
	return d.inLogs(".", func(disk safefs.Dir) error {
		names, err := disk.Names()
		for _, app := range appsAmong(names) {
			if owner, failure := disk.OwnerOf(app.String()); failure != nil || owner != uint32(uid) {
				err = errors.Join(err, safefs.UnlessMissing(failure))
				continue
			}
			err = errors.Join(err, d.takeLogs(ctx, disk, app, func(logs safefs.Dir) bool { return ownedBy(logs, uint32(uid)) }))
		}
		return err
	})
}

// openLogDir opens an application's directory on one disk for a launch. What it has from an earlier visit stays.
func (w *Warden) openLogDir(ctx context.Context, name string, app domain.AppID, user string, a actor) (safefs.Dir, error) {
	disk, isNew := w.disks.logs[name], true
	defer w.disks.lockLogs(disk, app)()
	err := in(disk, app.String(), func(logs safefs.Dir) error {
		isNew = false
		former, err := logs.OwnerOf(".")
		if err != nil || former == a.as.UID || former == w.config.Node.UID {
			return err
		}
		if err := w.checkNotAnothers(logs.Path(), former, user); err != nil {
			return err
		}
		if w.isFormerAccount(former, a) {
			return logs.HandOver(ctx, former, asOwner(a.as))
		}
		return w.disks.handOver(ctx, logs)
	})
	if err != nil {
		return safefs.Dir{}, err
	}
	logs, err := disk.EnsureOwned(app.String(), w.maker(a), w.treeMode(a))
	if err == nil {
		err = w.noteLogDir(app, name, isNew)
	}
	if err != nil {
		logs.Close()
	}
	return logs, err
}

// createAnew makes one of the launch's own logs. What an earlier run wrote under the name stays beside it, with a number.
func createAnew(logs safefs.Dir, name string) (*os.File, error) {
	inode, err := logs.Inode(name)
	if err == nil && (inode.Directory || inode.Regular && inode.Size > 0) {
		err = fs.ErrExist
		for run := 1; errors.Is(err, fs.ErrExist); run++ {
			err = logs.Move(name, logs, fmt.Sprintf("%s.%d", name, run))
		}
	} else if err == nil {
		err = logs.Remove(name)
	}
	if err := safefs.UnlessMissing(err); err != nil {
		return nil, err
	}
	return logs.Create(name, 0o640)
}

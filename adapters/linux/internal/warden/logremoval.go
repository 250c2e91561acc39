package warden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
	"bobbin/ports"
)

// RemoveLogs implements [ports.Host]. What a withdrawn disk has is found by a later start.
func (w *Warden) RemoveLogs(ctx context.Context, request domain.RemoveLogs) error {
	if err := w.dropLedger(ctx, request.App); err != nil {
		return err
	}
	used := w.disksInService().only(func(name string) bool { return !slices.Contains(request.Shunned, name) })
	isSaved := ports.CoveredBy(request.Receipt)
	return used.each(used.logs, func(name string, disk safefs.Dir) error {
		if request.Receipt == "" {
			return removeDurably(ctx, disk, request.App.String())
		}
		return removeSaved(ctx, name, disk, request.App, isSaved)
	})
}

// removeSaved removes an application's logs from one disk, but for those that have come or changed since their upload.
func removeSaved(ctx context.Context, name string, disk safefs.Dir, app domain.AppID, isSaved func(ports.LogFile) bool) error {
	first := ""
	err := disk.Sift(ctx, app.String(), func(dir safefs.Dir, at string, inode safefs.Inode) bool {
		if isSaved(ports.LogFile{Disk: name, Name: at, Stray: true, Size: inode.Size, Modified: inode.Modified}) && !hasWriter(dir, path.Base(at)) {
			return false
		}
		first = cmp.Or(first, at)
		return true
	})
	if isBarred(err) { // which the upload was not, so it is new
		err = nil
	}
	if err = errors.Join(err, disk.Sync()); err != nil {
		return err
	}
	if _, err := disk.Inode(app.String()); err != nil {
		return safefs.UnlessMissing(err)
	}
	return domain.Unsaved.Mark(fmt.Errorf("%.400q has changed or come since the upload, and is kept", disk.Path(app.String(), first)))
}

func hasWriter(dir safefs.Dir, name string) bool {
	file, err := dir.OpenIf(name, func(safefs.Inode) error { return nil })
	if err != nil {
		return false
	}
	defer file.Close()
	return safefs.IsBeingWritten(file)
}

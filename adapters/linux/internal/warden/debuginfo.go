package warden

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/listing"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/script"
	"bobbin/domain"
)

const listingName = "directory.info"

// DebugInfo says whether a container's logs get a copy of its launch script, and a listing of its working directory.
type DebugInfo struct {
	Write bool
	// OnlyFailures removes them again if it succeeds. By its end, a restart may have cost the node what it would write.
	OnlyFailures bool
}

// writeDebugInfo follows the start of the process, which so does not wait for it. It is a courtesy, and fails no launch.
func (l *launch) writeDebugInfo(ctx context.Context) {
	w := l.warden
	if !w.config.DebugInfo.Write || l.runsEntryPoint() {
		return
	}
	settings := w.shownScript
	settings.InImage, settings.Libraries = l.request != nil, l.libraries
	files := map[string][]byte{
		script.Name: settings.Copy(l.secrets, slices.Collect(maps.Values(l.stores.Passwords)), append(l.variables(), l.storeVariables()...), l.logDir()),
	}
	found := l.list(ctx)
	_ = asMaker(asOwner(l.actor.as), func() error {
		if found != nil {
			files[listingName] = found.Text(l.isBroken)
		}
		return in(l.logDirs[0], l.Container.String(), func(logs safefs.Dir) (err error) {
			for name, content := range files {
				if l.Again {
					err = errors.Join(err, logs.Remove(name))
				}
				err = errors.Join(err, logs.Write(name, content, 0o640))
			}
			return err
		})
	})
}

// list returns nil if a disk does not answer.
func (l *launch) list(ctx context.Context) *listing.Listing {
	w, made := l.warden, map[string]bool{}
	for _, s := range l.symlinks {
		made[s.target] = true
	}
	follow := func(target string) (safefs.Dir, bool) {
		if !made[target] {
			return safefs.Dir{}, false
		}
		disk, name := w.disks.holderOf(target)
		parent, err := w.disks.local[disk].Sub(path.Dir(name))
		return parent, err == nil
	}
	work, err := l.work.Sub(".") // which may be left to the walk
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, readPatience)
	defer cancel()
	found, _ := readFrom(ctx, w.disks.hangs, l.LocalDirs[0], func() (*listing.Listing, error) {
		defer work.Close()
		return listing.Of(ctx, work, follow), nil
	})
	return found
}

// isBroken runs with the tenant's rights. A link in an image may lead to what only that has.
func (l *launch) isBroken(name string) bool {
	return l.request == nil && safefs.Missing(unix.Fstatat(int(l.work.File().Fd()), name, new(unix.Stat_t), unix.AT_NO_AUTOMOUNT))
}

// holderOf returns the local disk that a path lies on, and the path from there. Both are empty if there is none.
func (d *disks) holderOf(name string) (holder, rest string) {
	for disk, top := range d.local {
		if beneath, found := strings.CutPrefix(name, top.Path()+"/"); found && (holder == "" || len(beneath) < len(rest)) {
			holder, rest = disk, beneath
		}
	}
	return holder, rest
}

func (c container) dropNeedlessDebugInfo(ctx context.Context, exit domain.Exit) {
	if !c.warden.config.DebugInfo.OnlyFailures || exit.Code != 0 || exit.Lost || exit.Overrun != (domain.Overrun{}) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, readPatience)
	defer cancel()
	fromLogDirs(ctx, c, func(logs safefs.Dir, _ uint32) error {
		return errors.Join(logs.Remove(script.Name), logs.Remove(listingName))
	})
}

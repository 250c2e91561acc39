package warden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
	"bobbin/ports"
)

const (
	// maxLogEntries bounds the names that one listing looks at, and so the memory that a tenant can cost root.
	maxLogEntries = 100_000
	// A path counts as one more entry for each entryBytes of its length.
	entryBytes = 256
	// maxLogDepth bounds the descriptors that a listing holds, and maxLogPath leaves a path short enough to open.
	maxLogDepth = 64
	maxLogPath  = 4000
)

var errStray = errors.New("there is no container's directory to save it with")

// ListLogs implements [ports.Logs].
func (w *Warden) ListLogs(ctx context.Context, scope ports.LogScope) ([]ports.ContainerLogs, error) {
	var faults error
	var met []string
	all := logListing{scope: scope, found: map[domain.ContainerID][]ports.LogFile{}}
	for _, disk := range w.config.LogDirs {
		if slices.Contains(scope.Shunned, disk) {
			continue
		}
		part, err := w.listDisk(ctx, logListing{scope: scope, disk: disk, entries: all.entries})
		if part.found != nil || err != nil {
			met = append(met, disk)
		}
		all.join(part)
		faults = errors.Join(faults, err)
	}
	if scope.Whole && faults == nil {
		faults = w.checkLedger(scope.App, met)
	}
	listed := all.sorted()
	return listed, cmp.Or(context.Cause(ctx), faults, all.omissions())
}

// listDisk fills a listing of its own. That has no map if the application has no directory there.
func (w *Warden) listDisk(ctx context.Context, l logListing) (logListing, error) {
	if !l.scope.Whole { // someone waits for it
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, readPatience, fmt.Errorf("it has not answered for %s", readPatience))
		defer cancel()
	}
	return readFrom(ctx, w.disks.hangs, l.disk, func() (_ logListing, err error) {
		l.tree, err = w.openLogTree(l.scope, l.disk)
		if safefs.Missing(err) && l.scope.Whole {
			return l, w.checkInService(l.disk) // a disk that has been unmounted looks empty
		} else if err != nil {
			return l, safefs.UnlessMissing(err)
		}
		defer l.tree.Close()
		ctx, giveUp := context.WithCancel(ctx)
		defer giveUp()
		l.found, l.giveUp = map[domain.ContainerID][]ports.LogFile{}, giveUp
		if id := l.scope.Container; id != (domain.ContainerID{}) {
			err = l.add(ctx, l.tree.Dir, id.String())
		} else {
			err = l.addEntries(ctx, l.tree.Dir, "")
		}
		if l.isFull() {
			err = nil
		}
		return l, err
	})
}

// logListing gathers an application's logs. Its paths start from the application's directory.
type logListing struct {
	scope ports.LogScope
	tree  logTree
	disk  string

	found        map[domain.ContainerID][]ports.LogFile
	strays       []ports.LogFile
	omitted      int
	firstOmitted error
	entries      int // on earlier disks too
	giveUp       context.CancelFunc
}

func (l *logListing) join(part logListing) {
	for id, files := range part.found {
		l.found[id] = append(l.found[id], files...)
	}
	l.strays, l.entries = append(l.strays, part.strays...), max(l.entries, part.entries)
	l.omitted, l.firstOmitted = l.omitted+part.omitted, cmp.Or(l.firstOmitted, part.firstOmitted)
}

// sorted gives the stray files to the first container, since the format of uploads has no other place for them.
func (l *logListing) sorted() (all []ports.ContainerLogs) {
	for _, id := range slices.SortedFunc(maps.Keys(l.found), domain.ContainerID.Compare) {
		all = append(all, ports.ContainerLogs{Container: id, Files: l.found[id]})
	}
	for _, stray := range l.strays {
		if len(all) == 0 {
			l.omitAt(path.Join(stray.Disk, l.scope.App.String(), stray.Name), errStray)
		} else {
			stray.Container = all[0].Container
			all[0].Files = append(all[0].Files, stray)
		}
	}
	for _, logs := range all {
		slices.SortStableFunc(logs.Files, func(a, b ports.LogFile) int { return cmp.Compare(a.Name, b.Name) })
	}
	return all
}

func (l *logListing) isFull() bool { return l.entries > maxLogEntries }

func (l *logListing) hasRoomFor(name string) bool {
	l.entries += 1 + len(name)/entryBytes
	if l.isFull() {
		l.giveUp()
	}
	return !l.isFull()
}

// omit notes something that is or may hold a regular file, and that no listing will ever have.
func (l *logListing) omit(name string, why error) { l.omitAt(l.tree.Path(name), why) }

func (l *logListing) omitAt(path string, why error) {
	l.omitted++
	if l.omitted == 1 {
		l.firstOmitted = fmt.Errorf("%.400q: %w", path, why)
	}
}

func (l *logListing) omissions() error {
	switch {
	case l.isFull():
		return domain.Hopeless.Mark(fmt.Errorf("%s has more than %d log files and directories; the rest are left out", l.scope.App, maxLogEntries))
	case l.omitted == 0 || !l.scope.Whole:
		return nil
	case l.omitted == 1:
		return domain.Hopeless.Mark(l.firstOmitted)
	default:
		return domain.Hopeless.Mark(fmt.Errorf("%w; %d more cannot be saved either", l.firstOmitted, l.omitted-1))
	}
}

// containerAt returns the container whose directory has a name.
func (l *logListing) containerAt(name string) (domain.ContainerID, bool) {
	id, err := domain.ParseContainerID(name)
	return id, err == nil && id.App() == l.scope.App && id.String() == name
}

func (l *logListing) addEntries(ctx context.Context, dir safefs.Dir, at string) error {
	return dir.Each(ctx, func(name string) error { return l.add(ctx, dir, path.Join(at, name)) })
}

func (l *logListing) add(ctx context.Context, parent safefs.Dir, name string) error {
	if !l.hasRoomFor(name) {
		return nil
	}
	inode, err := parent.Inode(path.Base(name))
	switch {
	case err != nil:
	case len(name) > maxLogPath:
		l.omit(name, fmt.Errorf("its path is longer than %d bytes", maxLogPath))
	case inode.Directory:
		err = l.addDirectory(ctx, parent, name)
	case inode.Regular:
		l.addFile(ctx, parent, name, inode)
	}
	if isBarred(err) {
		l.omit(name, err)
		return nil
	}
	return safefs.UnlessMissing(err)
}

func (l *logListing) addDirectory(ctx context.Context, parent safefs.Dir, name string) error {
	id, isContainers := l.containerAt(name)
	if strings.Count(name, "/") >= maxLogDepth {
		l.omit(name, fmt.Errorf("it is more than %d directories deep", maxLogDepth))
		return nil
	}
	dir, err := parent.Within(path.Base(name))
	if err != nil {
		return err
	}
	defer dir.Close()
	if _, listed := l.found[id]; isContainers && !listed {
		l.found[id] = nil
	}
	return l.addEntries(ctx, dir, name)
}

func (l *logListing) addFile(ctx context.Context, parent safefs.Dir, name string, inode safefs.Inode) {
	top, below, _ := strings.Cut(name, "/")
	id, isContainers := l.containerAt(top)
	file := ports.LogFile{Disk: l.disk, Size: inode.Size, Modified: inode.Modified}
	switch err := l.tree.check(ctx, parent, inode); {
	case err != nil:
		l.omit(name, err)
	case isContainers && below != "":
		file.Container, file.Name = id, below
		l.found[id] = append(l.found[id], file)
	case l.scope.Whole:
		file.Name, file.Stray = name, true
		l.strays = append(l.strays, file)
	}
}

// isBarred reports whether a mode or a mount is in the way, which no wait would mend.
func isBarred(err error) bool { return errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EXDEV) }

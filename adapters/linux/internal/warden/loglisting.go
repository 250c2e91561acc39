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

var errStray = errors.New("it is in no container's directory")

// ListLogs implements [ports.Logs].
func (w *Warden) ListLogs(ctx context.Context, scope ports.LogScope) ([]ports.ContainerLogs, error) {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	l := logListing{scope: scope, found: map[domain.ContainerID][]ports.LogFile{}, giveUp: giveUp}
	var faults error
	for _, disk := range w.config.LogDirs {
		if !slices.Contains(scope.Shunned, disk) {
			faults = errors.Join(faults, w.listDisk(ctx, &l, disk))
		}
	}
	var all []ports.ContainerLogs
	for _, id := range slices.SortedFunc(maps.Keys(l.found), domain.ContainerID.Compare) {
		slices.SortStableFunc(l.found[id], func(a, b ports.LogFile) int { return cmp.Compare(a.Name, b.Name) })
		all = append(all, ports.ContainerLogs{Container: id, Files: l.found[id]})
	}
	return all, cmp.Or(context.Cause(ctx), faults, l.omissions())
}

func (w *Warden) listDisk(ctx context.Context, l *logListing, disk string) error {
	tree, err := w.openLogTree(l.scope, disk)
	if safefs.Missing(err) && l.scope.Whole {
		return w.checkInService(disk) // a disk that has been unmounted looks empty
	} else if err != nil {
		return unlessMissing(err)
	}
	defer tree.Close()
	l.tree, l.disk = tree, disk
	if id := l.scope.Container; id != (domain.ContainerID{}) {
		return l.add(ctx, tree.Dir, id.String())
	}
	return l.addEntries(ctx, tree.Dir, "")
}

// logListing gathers an application's logs, one disk after another. Its paths start from the application's directory.
type logListing struct {
	scope ports.LogScope
	tree  logTree
	disk  string

	found        map[domain.ContainerID][]ports.LogFile
	omitted      int
	firstOmitted error
	entries      int
	giveUp       context.CancelCauseFunc
}

func (l *logListing) hasRoomFor(name string) bool {
	if l.entries += 1 + len(name)/entryBytes; l.entries > maxLogEntries {
		l.giveUp(&ports.HopelessError{Err: fmt.Errorf("%s has more than %d log files and directories; the rest are left out", l.scope.App, maxLogEntries)})
	}
	return l.entries <= maxLogEntries
}

// omit notes something that is or may hold a regular file, and that no listing will ever have.
func (l *logListing) omit(name string, why error) {
	if l.omitted++; l.omitted == 1 {
		l.firstOmitted = fmt.Errorf("%.400q: %w", l.tree.Path(name), why)
	}
}

func (l *logListing) omissions() error {
	switch {
	case l.omitted == 0 || !l.scope.Whole:
		return nil
	case l.omitted == 1:
		return &ports.HopelessError{Err: l.firstOmitted}
	default:
		return &ports.HopelessError{Err: fmt.Errorf("%w; %d more cannot be saved either", l.firstOmitted, l.omitted-1)}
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
	return unlessMissing(err)
}

func (l *logListing) addDirectory(ctx context.Context, parent safefs.Dir, name string) error {
	id, isContainers := l.containerAt(name)
	switch {
	case !isContainers && !l.scope.Whole:
		return nil
	case strings.Count(name, "/") >= maxLogDepth:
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
	if !isContainers || below == "" {
		l.omit(name, errStray)
	} else if err := l.tree.check(ctx, parent, inode); err != nil {
		l.omit(name, err)
	} else {
		l.found[id] = append(l.found[id], ports.LogFile{Container: id, Disk: l.disk, Name: below, Size: inode.Size, Modified: inode.Modified})
	}
}

// isBarred reports whether a mode or a mount is in the way, which no wait would mend.
func isBarred(err error) bool { return errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EXDEV) }

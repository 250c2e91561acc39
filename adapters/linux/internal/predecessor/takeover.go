package predecessor

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
)

// Refusal says why the directories cannot be taken over yet, if that is so.
func (t *Traces) Refusal() error {
	switch {
	case len(t.Managers) > 0:
		return fmt.Errorf("a NodeManager of Hadoop's still runs on %s, as process %d; stop it first", t.Dirs[0], t.Managers[0])
	case len(t.Containers) > 0:
		return fmt.Errorf("containers of Hadoop's NodeManager still run in %s, and Bobbin cannot adopt them; wait for or kill the processes %v", t.Dirs[0], t.Containers)
	default:
		return nil
	}
}

// RetireState renames Hadoop's store. With it, Hadoop's node would come back and take Bobbin's files for the cache that it knew.
func RetireState(ctx context.Context, path string) error {
	parent, err := safefs.Open(filepath.Dir(path))
	if err != nil {
		return safefs.UnlessMissing(err)
	}
	defer parent.Close()
	name, retired := filepath.Base(path), filepath.Base(path)+".before-bobbin"
	if _, err := parent.OwnerOf(name); err != nil {
		return safefs.UnlessMissing(err)
	}
	if err := parent.RemoveAll(ctx, retired); err != nil {
		return err
	}
	return errors.Join(parent.Rename(name, retired), parent.Sync())
}

// KeepLogs gives applications' logs to the node, as those of a finished application are, unless spared claims their owner.
func KeepLogs(ctx context.Context, disk safefs.Dir, node safefs.Owner, spared func(uid uint32) bool) error {
	names, err := disk.Names()
	for _, name := range names {
		if _, notApp := domain.ParseAppID(name); notApp != nil {
			continue
		}
		if owner, gone := disk.OwnerOf(name); gone == nil && owner != node.UID && !spared(owner) {
			err = errors.Join(err, safefs.UnlessMissing(disk.HandOverTree(ctx, name, owner, node)))
		}
	}
	return err
}

// SetAside empties a local directory in the way that Hadoop's node does, so that either can finish the deletion.
// The marker goes last, so a crash leaves the work to be done again.
func SetAside(disk safefs.Dir) error {
	if _, err := disk.OwnerOf(marker); err != nil {
		return safefs.UnlessMissing(err)
	}
	suffix := "_DEL_" + strconv.FormatInt(time.Now().UnixMilli(), 10)
	for _, name := range []string{"usercache", "filecache", marker} {
		if err := errors.Join(safefs.UnlessMissing(disk.Rename(name, name+suffix)), disk.Sync()); err != nil {
			return err
		}
	}
	return nil
}

var aside = regexp.MustCompile(`^(usercache|filecache|nmPrivate|application_\d+_\d+)_DEL_\d+$`)

// Clear deletes what has been set aside in a local or log directory.
func Clear(ctx context.Context, disk safefs.Dir) error {
	names, err := disk.Names()
	for _, name := range names {
		if aside.MatchString(name) {
			err = errors.Join(err, disk.RemoveAll(ctx, name))
		}
	}
	return safefs.UnlessMissing(err)
}

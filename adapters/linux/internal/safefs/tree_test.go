package safefs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/linuxtest"
)

var must = linuxtest.Must

func tempDir(t *testing.T) Dir {
	t.Helper()
	dir, err := Open(linuxtest.OpenDir(t))
	must(t, err)
	t.Cleanup(dir.Close)
	return dir
}

func write(t *testing.T, dir Dir, parent, name string) {
	t.Helper()
	sub, err := dir.Ensure(parent, 0o700)
	must(t, err)
	defer sub.Close()
	must(t, sub.Write(name, []byte(name), 0o600))
}

func holdsOnly(t *testing.T, dir Dir, want string) {
	t.Helper()
	names, err := dir.Names()
	if got := strings.Join(names, " "); got != want || err != nil {
		t.Errorf("the directory has %q, want %q: %v", got, want, err)
	}
}

// nest makes a tree whose deepest path is far longer than PATH_MAX, with a file on each level.
func nest(t *testing.T, top Dir, mode uint32) {
	t.Helper()
	dir, err := top.Ensure("tree", 0o700)
	must(t, err)
	for range 5 * maxDepth {
		must(t, dir.Write("file", nil, 0))
		next, err := dir.Ensure(strings.Repeat("d", 50), 0o700)
		must(t, errors.Join(err, unix.Fchmod(dir.fd(), mode)))
		dir.Close()
		dir = next
	}
	dir.Close()
}

func TestRemovalCopesWithAnyDepthAndMode(t *testing.T) {
	linuxtest.WithoutRoot(t, func(t *testing.T) {
		dir := tempDir(t)
		nest(t, dir, 0)
		for range 2 {
			must(t, dir.RemoveAll(t.Context(), "tree"))
		}
		holdsOnly(t, dir, "")
	})
}

func TestRemovalFollowsNoLink(t *testing.T) {
	linuxtest.WithoutRoot(t, func(t *testing.T) {
		dir, outside := tempDir(t), tempDir(t)
		write(t, outside, ".", "kept")
		must(t, errors.Join(dir.Symlink(outside.Path(), "link", 0), dir.Symlink(outside.Path(), "tree/a/link", 0o700), unix.Mkfifo(dir.Path("tree/fifo"), 0)))
		must(t, errors.Join(dir.RemoveAll(t.Context(), "tree"), dir.RemoveAll(t.Context(), "link")))
		holdsOnly(t, dir, "")
		holdsOnly(t, outside, "kept")
		if info, err := outside.File().Stat(); err != nil || info.Mode().Perm() != 0o755 {
			t.Errorf("the link's target has become %v: %v", info.Mode(), err)
		}
	})
}

func TestRemovalsMayOverlap(t *testing.T) {
	dir := tempDir(t)
	for range 5 {
		nest(t, dir, 0o700)
		for i := range 200 {
			write(t, dir, fmt.Sprint("tree/", i%10), fmt.Sprint(i))
		}
		var all sync.WaitGroup
		for range 4 {
			all.Go(func() {
				if err := dir.RemoveAll(t.Context(), "tree"); err != nil {
					t.Error(err)
				}
			})
		}
		all.Wait()
		holdsOnly(t, dir, "")
	}
}

func TestRemovalReportsWhatStaysAndTakesTheRest(t *testing.T) {
	dir := tempDir(t)
	for i := range 2 * batchSize {
		write(t, dir, "tree", fmt.Sprint(i))
	}
	thaw := linuxtest.Freeze(t, dir.Path("tree/7"))
	linuxtest.Refused(t, dir.RemoveAll(t.Context(), "tree"), "tree/7: operation not permitted")
	tree, err := dir.Sub("tree")
	must(t, err)
	defer tree.Close()
	holdsOnly(t, tree, "7")
	thaw()
	must(t, dir.RemoveAll(t.Context(), "tree"))
}

func TestRemovalCrossesNoMount(t *testing.T) {
	linuxtest.NeedRoot(t)
	top := tempDir(t)
	write(t, top, "outside", "kept")
	write(t, top, "tree/point", "covered")
	result := make(chan error)
	go func() {
		runtime.LockOSThread() // so the namespace ends with the goroutine
		result <- removeAcrossMount(t.Context(), top.Path())
	}()
	linuxtest.Refused(t, <-result, "tree/point: device or resource busy")
	_, err := os.Stat(top.Path("outside/kept"))
	must(t, err)
}

// Go cannot discard the main thread, so it must not be the one that enters a namespace.
func init() { runtime.LockOSThread() }

func removeAcrossMount(ctx context.Context, top string) error {
	if err := unix.Unshare(unix.CLONE_FS | unix.CLONE_NEWNS); err != nil {
		return err
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	dir, err := Open(top)
	if err := errors.Join(err, unix.Mount(top+"/outside", top+"/tree/point", "", unix.MS_BIND, "")); err != nil {
		return err
	}
	defer dir.Close()
	return dir.RemoveAll(ctx, "tree")
}

func TestRemovalCanBeCancelled(t *testing.T) {
	dir := tempDir(t)
	write(t, dir, "tree", "file")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := dir.RemoveAll(ctx, "tree"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestHandOverTakesOnlyWhatTheUidOwns(t *testing.T) {
	from, dir := linuxtest.UIDs(t), tempDir(t)
	to := Owner{UID: from + 1, GID: from + 1}
	nest(t, dir, 0o700)
	write(t, dir, ".", "roots")
	must(t, errors.Join(dir.Symlink("roots", "link", 0), os.Lchown(dir.Path("link"), int(from), -1), os.Chown(dir.Path("tree/file"), int(from), -1)))
	must(t, dir.HandOver(t.Context(), from, to))
	for name, want := range map[string]uint32{"roots": 0, "link": to.UID, "tree": to.UID, "tree/file": to.UID} {
		if got, err := dir.OwnerOf(name); got != want || err != nil {
			t.Errorf("%s belongs to %d, want %d: %v", name, got, want, err)
		}
	}
}

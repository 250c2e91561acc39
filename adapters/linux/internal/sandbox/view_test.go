package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain/isolation"
)

var must = linuxtest.Must

func TestNoMountGoesThroughALink(t *testing.T) {
	linuxtest.NeedRoot(t)
	dir := linuxtest.OpenDir(t)
	must(t, errors.Join(os.MkdirAll(dir+"/real/sub", 0o755), os.Mkdir(dir+"/source", 0o755), os.Symlink("real", dir+"/link")))
	source, err := os.Open(dir + "/source")
	must(t, err)
	defer source.Close()
	for way, want := range map[string]error{"/real/sub": nil, "/link/sub": unix.ELOOP, "/link": unix.ELOOP} {
		for _, view := range []View{{Hidden: []string{dir + way}}, {Binds: []Bind{{Source: source, Target: dir + way}}}} {
			if err := OnThread(func(Thread) error { return view.enter() }); !errors.Is(err, want) {
				t.Errorf("%+v: got %v, want %v", view, err, want)
			}
		}
	}
}

func TestAThreadActsWithTheOwnersRightsOnlyMeanwhile(t *testing.T) {
	uid, dir := linuxtest.UIDs(t), linuxtest.OpenDir(t)
	must(t, OnThread(func(thread Thread) error {
		err := thread.As(safefs.Owner{UID: uid, GID: uid}, func() error { return os.Mkdir(dir+"/made", 0o700) })
		if !errors.Is(err, unix.EACCES) {
			t.Errorf("as the owner: %v", err)
		}
		return os.Mkdir(dir+"/made", 0o700)
	}))
}

func TestWithoutLandlockAGuardedViewKeepsLaterMountsOut(t *testing.T) {
	linuxtest.InOwnMounts(t, func() {
		landlockVersion = func() int { return landlockMoves - 1 }
		must(t, unix.Mount("", "/", "", unix.MS_REC|unix.MS_SHARED, ""))
		late, view := linuxtest.OpenDir(t), View{Seals: isolation.Seals{Sealed: true, Guarded: true}}
		err := OnThread(func(Thread) error {
			must(t, errors.Join(view.enter(), (&Command{View: &view}).restrain()))
			must(t, OnThread(func(Thread) error { return unix.Mount("tmpfs", late, "tmpfs", 0, "") }))
			return os.Mkdir(late+"/made", 0o700)
		})
		must(t, unix.Unmount(late, 0))
		if !errors.Is(err, unix.EROFS) {
			t.Errorf("got %v", err)
		}
	})
}

// A process that is forked meanwhile would hold the new files open for writing, and keep their mount from becoming read-only.
func TestEtcIsReplacedWhileOthersAreStarted(t *testing.T) {
	linuxtest.NeedRoot(t)
	ctx, stop := context.WithCancel(t.Context())
	var starters sync.WaitGroup
	defer starters.Wait()
	defer stop()
	for range 4 {
		starters.Go(func() {
			for ctx.Err() == nil {
				_ = exec.CommandContext(ctx, "/bin/true").Run()
			}
		})
	}
	view := View{Etc: map[string][]byte{"passwd": make([]byte, 1<<20)}}
	for range 100 {
		must(t, OnThread(func(Thread) error { return view.enter() }))
	}
}

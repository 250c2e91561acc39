package sandbox

import (
	"bytes"
	"errors"
	"os"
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

func TestAnEtcIsBroughtUpToDate(t *testing.T) {
	linuxtest.NeedRoot(t)
	own, err := safefs.Open(t.TempDir())
	must(t, err)
	defer own.Close()
	must(t, FillEtc(own, map[string][]byte{"passwd": []byte("first")}))
	must(t, errors.Join(own.Remove("hosts"), own.Remove("group"), own.Symlink("elsewhere", "group", 0), own.Symlink("nowhere", "gone-from-the-host", 0)))
	must(t, FillEtc(own, map[string][]byte{"passwd": []byte("second")}))
	hosts := map[string][]byte{"/etc/passwd": []byte("second")}
	for _, name := range []string{"/etc/hosts", "/etc/group"} {
		hosts[name], err = os.ReadFile(name)
		must(t, err)
	}
	must(t, OnThread(func(Thread) error {
		if err := (&View{Etc: own.File()}).enter(); err != nil {
			return err
		}
		for name, want := range hosts {
			if got, err := os.ReadFile(name); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s has %q, %v; want %q", name, got, err, want)
			}
		}
		if _, err := os.Lstat("/etc/gone-from-the-host"); err == nil {
			t.Error("a link has outlasted its entry")
		}
		if err := os.Mkdir("/etc/made-by-a-test", 0o700); !errors.Is(err, unix.EROFS) {
			t.Errorf("a write gave %v", err)
		}
		return nil
	}))
}

package safefs

import (
	"errors"
	"io"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/linuxtest"
)

func TestNoNameLeadsThroughALinkOrOut(t *testing.T) {
	top := tempDir(t)
	write(t, top, "dir/real", "file")
	write(t, top, "outside", "file")
	dir, err := top.Sub("dir")
	must(t, err)
	defer dir.Close()
	must(t, errors.Join(dir.Symlink("real", "inward", 0), dir.Symlink("../outside", "outward", 0)))
	uid := uint32(os.Geteuid())
	for _, way := range []string{"inward", "outward", "../outside", top.Path("outside")} {
		for name, err := range map[string]error{
			"Sub": failure(dir.Sub(way)), "Ensure": failure(dir.Ensure(way+"/new", 0o700)), "Pin": failure(dir.Pin(way + "/file")),
			"Read": failure(dir.Read(way+"/file", uid)), "Write": dir.Write(way+"/new", nil, 0o600),
			"Replace": dir.Replace(way+"/file", nil, 0o600),
			"Symlink": dir.Symlink("x", way+"/new", 0o700),
		} {
			if !errors.Is(err, unix.ELOOP) && !errors.Is(err, unix.EXDEV) && !errors.Is(err, unix.ENOTDIR) {
				t.Errorf("%s through %s: %v", name, way, err)
			}
		}
	}
	if err := failure(OpenReal(dir.Path("inward"))); !Missing(err) {
		t.Errorf("OpenReal of a link: %v", err)
	}
}

func failure[T any](_ T, err error) error { return err }

func TestOnlyARegularFileOfTheOwnerIsRead(t *testing.T) {
	dir, uid := tempDir(t), uint32(os.Geteuid())
	must(t, errors.Join(dir.Write("file", []byte("0123456789"), 0o600), unix.Mkfifo(dir.Path("fifo"), 0o600)))
	for limit, want := range map[int64]string{3: "789", 100: "0123456789"} {
		if tail, err := dir.Tail("file", uid, limit); string(tail) != want || err != nil {
			t.Errorf("the last %d bytes: %q, %v", limit, tail, err)
		}
	}
	linuxtest.Refused(t, failure(dir.Read("file", uid+1)), "not a regular file")
	linuxtest.Refused(t, failure(dir.Read("fifo", uid)), "not a regular file")
}

func TestReplaceLeavesAnOpenFileAsItWas(t *testing.T) {
	dir := tempDir(t)
	must(t, dir.Replace("file", []byte("the first"), 0o644))
	opened, err := dir.OpenRegular("file", uint32(os.Geteuid()))
	must(t, err)
	defer opened.Close()
	must(t, dir.Replace("file", []byte("third"), 0o644))
	if content, err := io.ReadAll(opened); string(content) != "the first" || err != nil {
		t.Errorf("the open file has %q: %v", content, err)
	}
	holdsOnly(t, dir, "file")
}

func TestEstablishMakesWhatIsMissingAndResolvesLinks(t *testing.T) {
	uid, top := linuxtest.UIDs(t), tempDir(t)
	defer unix.Umask(unix.Umask(0o077))
	must(t, errors.Join(top.Mkdir("real", 0o755), top.Symlink("real", "link", 0)))
	dir, err := Establish(top.Path("link/a/b"), Owner{UID: uid, GID: uid})
	must(t, err)
	defer dir.Close()
	if dir.Path() != top.Path("real/a/b") {
		t.Errorf("the path is %s", dir.Path())
	}
	for name, owner := range map[string]uint32{"real/a": 0, "real/a/b": uid} {
		var stat unix.Stat_t
		if err := unix.Stat(top.Path(name), &stat); err != nil || stat.Uid != owner || stat.Mode&0o7777 != 0o755 {
			t.Errorf("%s has the owner %d and the mode %o: %v", name, stat.Uid, stat.Mode, err)
		}
	}
}

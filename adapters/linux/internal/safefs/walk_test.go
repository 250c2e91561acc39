package safefs

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/linuxtest"
)

// opened returns the inode that an open has found, or else why it failed.
func opened(fd int, err error) any {
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	_ = unix.Fstat(fd, &stat)
	return [2]uint64{stat.Dev, stat.Ino}
}

func TestAWalkOpensWhatTheKernelWould(t *testing.T) {
	linuxtest.InOwnMounts(t, func() {
		top := t.TempDir()
		at := func(name string) string { return filepath.Join(top, name) }
		linuxtest.Must(t, errors.Join(
			os.MkdirAll(at("dir/dir"), 0o755), os.Mkdir(at("mount"), 0o755), unix.Mount("other", at("mount"), "tmpfs", 0, ""),
			os.WriteFile(at("file"), nil, 0o644), os.WriteFile(at("dir/file"), nil, 0o644), os.WriteFile(at("mount/file"), nil, 0o644),
			os.Symlink("dir", at("link")), os.Symlink("file", at("dir/link")), os.Symlink("/etc", at("out")), os.Symlink("none", at("dangling"))))
		defer func() { linuxtest.Must(t, unix.Unmount(at("mount"), 0)) }()
		dir, err := Open(top)
		linuxtest.Must(t, err)
		defer dir.Close()

		var names []string
		parts := strings.Fields(". dir file link out dangling mount none")
		for _, first := range parts {
			names = append(names, first, first+"/", "/"+first, "../"+first)
			for _, second := range parts {
				names = append(names, first+"/"+second, first+"//"+second+"/file")
			}
		}
		for _, name := range append(names, "") {
			for _, how := range []unix.OpenHow{
				{Flags: unix.O_RDONLY, Resolve: beneath},
				{Flags: unix.O_PATH, Resolve: beneath},
				{Flags: unix.O_PATH | unix.O_NOFOLLOW, Resolve: beneath},
				{Flags: unix.O_RDONLY | unix.O_DIRECTORY, Resolve: beneath},
				{Flags: unix.O_RDONLY, Resolve: beneath | unix.RESOLVE_NO_XDEV},
				{Flags: unix.O_RDONLY | unix.O_DIRECTORY, Resolve: beneath | unix.RESOLVE_NO_XDEV},
			} {
				if got, want := opened(walk(dir.fd(), name, how)), opened(unix.Openat2(dir.fd(), name, &how)); got != want {
					t.Errorf("%q with %+v: got %v, want %v", name, how, got, want)
				}
			}
		}
	})
}

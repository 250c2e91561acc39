package linux

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/claim"
)

func TestASecondNodeOnTheSameDiskIsRefused(t *testing.T) {
	t.Parallel()
	for kind, share := range map[string]func(second, first *Config){
		"local": func(second, first *Config) { second.LocalDirs[1] = first.LocalDirs[0] },
		"log":   func(second, first *Config) { second.LogDirs[1] = first.LogDirs[0] },
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			first, second := openRig(t), newRig(t)
			share(&second.config, &first.config)
			_, err := Open(second.config)
			refused(t, err, "another Bobbin is running on "+first.dir)
			refused(t, err, first.config.StateDir)
			first.Close()
			second.open()
		})
	}
}

func TestOneDirectoryCanServeTwice(t *testing.T) {
	t.Parallel()
	r := openRig(t, func(r *rig) { r.config.LogDirs = r.config.LocalDirs })
	equal(t, "the output", r.run(r.alice, "echo ran"), "ran")
}

func TestOpenWaitsForADyingPredecessor(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	dying, err := claim.Live(r.mkdir("state", 0o755))
	must(t, err)
	tried := watchCloses(t, r.path("state/lock"))
	go func() {
		tried()
		claim.Retire(dying)
	}()
	r.open()
}

// watchCloses returns a function that waits until someone has opened and closed the file.
func watchCloses(t *testing.T, name string) (wait func()) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	must(t, err)
	events := os.NewFile(uintptr(fd), "inotify")
	t.Cleanup(func() { events.Close() })
	_, err = unix.InotifyAddWatch(fd, name, unix.IN_CLOSE_WRITE)
	must(t, err)
	return func() { _, _ = events.Read(make([]byte, unix.SizeofInotifyEvent)) }
}

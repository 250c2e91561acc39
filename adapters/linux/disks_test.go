package linux

import (
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/domain"
)

const smallDisk = 1 << 20

// withSmallDisk makes local2, which has the odd ids, a file system of its own. The test must be in its own mounts.
func withSmallDisk(r *rig) {
	must(r.t, unix.Mount("tmpfs", r.mkdir("local2", 0o755), "tmpfs", 0, "size=1m,nr_inodes=100,mode=755"))
	r.t.Cleanup(func() { must(r.t, unix.Unmount(r.path("local2"), unix.MNT_DETACH)) })
}

func (r *rig) checkDisk(name string) (domain.Space, error) {
	return r.CheckDisk(r.t.Context(), domain.CheckDisk{Disk: r.path(name)})
}

func (r *rig) space(name string) domain.Space {
	r.t.Helper()
	space, err := r.checkDisk(name)
	must(r.t, err)
	return space
}

func TestAFullDiskFailsOnlyTheDownloadThatFillsItAndKeepsNothingOfIt(t *testing.T) {
	t.Parallel()
	linuxtest.InOwnMounts(t, func() {
		r := pooledRig(t, withSmallDisk)
		small, large := r.write("small", "hello", 0o644), r.write("large", strings.Repeat("x", 2*smallDisk), 0o644)
		links := []domain.Link{r.link("a", r.download(1, domain.Public, r.bob, small)), r.link("b", r.download(3, domain.Application, r.bob, small))}
		before := r.space("local2")
		equal(t, "the disk's size", [2]int64{before.Bytes, before.Inodes}, [2]int64{smallDisk, 100})
		for _, fetch := range []domain.Fetch{r.download(5, domain.Public, r.alice, large), r.staged(7, r.alice, large), r.download(9, domain.Application, r.alice, large)} {
			refused(t, r.tryFetch(fetch), "no space left on device")
			equal(t, "another container's output", r.run(r.bob, "cat a b", links...), "hellohello")
			r.remove(fetch)
			equal(t, "the free bytes", r.space("local2").FreeBytes, before.FreeBytes)
			equal(t, "something of it is left", slices.ContainsFunc(tree(t, r.path("local2")), func(name string) bool {
				return strings.Contains(name, "_tmp") || strings.HasPrefix(name, "scstaging/")
			}), false)
		}
	})
}

func TestADiskThatIsOnlyFullIsNotDead(t *testing.T) {
	t.Parallel()
	linuxtest.InOwnMounts(t, func() {
		r := pooledRig(t, withSmallDisk)
		refused(t, os.WriteFile(r.path("local2/ballast"), make([]byte, smallDisk), 0o644), "no space left")
		equal(t, "the free bytes", r.space("local2").FreeBytes, 0)
		equal(t, "the disk", lines(tree(t, r.path("local2"))...), "ballast")
	})
}

func TestAReadOnlyDiskIsDeadAndHoldsUpNoRemovalElsewhere(t *testing.T) {
	t.Parallel()
	linuxtest.InOwnMounts(t, func() {
		r := pooledRig(t, withSmallDisk)
		source := r.write("data", "", 0o644)
		stuck, elsewhere := r.download(1, domain.Public, r.alice, source), r.download(2, domain.Public, r.alice, source)
		must(t, r.tryFetch(stuck))
		must(t, r.tryFetch(elsewhere))
		r.Close() // a file system with a file that is open for writing cannot be made read-only
		must(t, unix.Mount("", r.path("local2"), "", unix.MS_REMOUNT|unix.MS_RDONLY, ""))
		r.open()
		_, err := r.checkDisk("local2")
		refused(t, err, "read-only file system")
		r.remove(elsewhere)
		equal(t, "the other disk's entry is there", exists(r.path("local1/filecache/2")), false)
		refused(t, r.RemoveResource(t.Context(), domain.RemoveResource{Entry: stuck.Entry}), "read-only file system")
	})
}

func TestADirectoryThatHasGoneOrBeenReplacedIsDead(t *testing.T) {
	t.Parallel()
	r := openRig(t)
	must(t, os.Rename(r.path("local2"), r.path("moved")))
	_, err := r.checkDisk("local2")
	refused(t, err, "no such file")
	r.mkdir("local2", 0o755)
	_, err = r.checkDisk("local2")
	refused(t, err, "has been replaced")
	_, err = r.checkDisk("logs1")
	refused(t, err, "not one of this node's")
}

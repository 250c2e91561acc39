package linux

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/domain"
	"bobbin/ports/porttest"
)

const smallDisk = 1 << 20

// withSmallDisk makes local2, which has the odd ids, a file system of its own. The test must be in its own mounts.
func withSmallDisk(r *rig) {
	must(r.t, unix.Mount("tmpfs", r.mkdir("local2", 0o755), "tmpfs", 0, "size=1m,nr_inodes=100,mode=755"))
	r.t.Cleanup(func() { must(r.t, unix.Unmount(r.path("local2"), unix.MNT_DETACH)) })
}

func (r *rig) checkDisk(name string) (domain.Space, error) {
	return porttest.Ask(r.t.Context(), r, domain.CheckDisk{Disk: r.path(name)})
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
			refused(t, r.tryFetch(fetch), "the resource is too large for the node's disk")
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

func TestAContainerStartsThoughItsResourcesDiskIsFull(t *testing.T) {
	t.Parallel()
	linuxtest.InOwnMounts(t, func() {
		r := pooledRig(t, withSmallDisk)
		link := r.link("data", r.download(1, domain.Application, r.alice, r.write("data", "still here", 0o644)))
		refused(t, os.WriteFile(r.path("local2/ballast"), make([]byte, smallDisk), 0o644), "no space left")
		launch := r.request(r.alice, link)
		launch.LocalDirs = launch.LocalDirs[:1]
		equal(t, "the output", r.output(launch, bash(`cat data`)), "still here")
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
		refused(t, porttest.Tell(t.Context(), r, domain.RemoveResource{Entry: stuck.Entry}), "read-only file system")
	})
}

func TestADirectoryThatHasGoneIsDeadUntilAnotherTakesItsPlace(t *testing.T) {
	t.Parallel()
	r := openRig(t)
	must(t, os.Rename(r.path("local2"), r.path("moved")))
	_, err := r.checkDisk("local2")
	refused(t, err, "no such file")
	equal(t, "the warden has made it again", exists(r.path("local2")), false)
	refused(t, porttest.Launch(t.Context(), r, r.request(r.alice), bash("true")), "is out of service")
	r.mkdir("local2", 0o755)
	r.space("local2")
	r.run(r.alice, `touch "${LOCAL_DIRS#*,}/made"`)
	equal(t, "the container has used the new one", slices.ContainsFunc(tree(t, r.path("local2")), func(name string) bool { return strings.HasSuffix(name, "/made") }), true)
	r.space("logs1")
	_, err = r.checkDisk("moved")
	refused(t, err, "not one of this node's")
}

func TestAWithdrawnDiskPinsNoUIDAndPassesNothingToItsNextTenant(t *testing.T) {
	t.Parallel()
	linuxtest.InOwnMounts(t, func() {
		// The disk lies above the directory, and a mount of it reaches other namespaces, as under systemd.
		r := pooledRig(t, func(r *rig) {
			must(t, unix.Mount(r.dir, r.dir, "", unix.MS_BIND, ""))
			t.Cleanup(func() { must(t, unix.Unmount(r.dir, unix.MNT_DETACH)) })
			must(t, unix.Mount("", r.dir, "", unix.MS_SHARED, ""))
			must(t, unix.Mount(r.mkdir("device", 0o755), r.mkdir("disk", 0o755), "", unix.MS_BIND, ""))
			r.config.LocalDirs[1] = r.path("disk/local")
		})
		r.run(r.alice, `echo private > "${LOCAL_DIRS#*,}/secret"`)
		secret := "local/usercache/alice/appcache/" + appOf(r.alice).String() + "/secret"
		must(t, unix.Unmount(r.path("disk"), unix.MNT_DETACH))
		_, err := r.checkDisk("disk/local")
		refused(t, err, "no such file")

		carol := domain.Tenant{User: "carol", UID: r.alice.UID}
		must(t, r.scrub(r.alice))
		must(t, r.claim(carol))
		equal(t, "the scrub has reached the withdrawn disk", exists(r.path("device", secret)), true)
		r.open()
		equal(t, "a restart has made the directory again", exists(r.path("disk/local")), false)
		launch := r.request(carol)
		launch.LocalDirs = launch.LocalDirs[:1]
		wait := fmt.Sprintf(`until [ -e %s ]; do sleep 0.01; done; cat %s`, filepath.Join(r.shared, "back"), r.path("disk", secret))
		must(t, porttest.Launch(t.Context(), r, launch, bash(wait)))
		must(t, unix.Mount(r.path("device"), r.path("disk"), "", unix.MS_BIND, ""))
		must(t, os.WriteFile(filepath.Join(r.shared, "back"), nil, 0o644))
		equal(t, "the exit code of reading the last tenant's file", r.exit(launch).Code, 1)
		refused(t, r.tryFetch(r.download(2, domain.Application, carol, r.path("disk", secret))), "")

		r.open() // what must be swept outlives a restart
		equal(t, "the last tenant's file is there after the disk's return", exists(r.path("device", secret)), false)
		r.space("disk/local")
	})
}

func TestAContainerReadsItsApplicationsFilesOnADiskThatItWasNotGiven(t *testing.T) {
	t.Parallel()
	r := pooledRig(t)
	block := r.run(r.alice, `cd "${LOCAL_DIRS#*,}"; echo shuffled > block; echo "$PWD/block"`)
	launch := r.request(r.alice)
	launch.LocalDirs = launch.LocalDirs[:1]
	equal(t, "the output", r.output(launch, bash(`cat `+block+`; [[ $LOCAL_DIRS != *,* ]]`)), "shuffled")
}

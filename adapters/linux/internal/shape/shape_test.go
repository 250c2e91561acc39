package shape

import (
	"crypto/rand"
	"maps"
	"runtime"
	"testing"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/linuxtest"
)

var must = linuxtest.Must

// A test changes its thread's namespace. The main thread's is the process's, so it must never be that one.
func init() { runtime.LockOSThread() }

// inOwnNetwork leaves the test's thread with only a loopback interface, and returns some new cgroups.
func inOwnNetwork(t *testing.T, count int) (groups []cgroup.Group) {
	linuxtest.NeedRoot(t)
	runtime.LockOSThread() // and never unlocked
	must(t, unix.Unshare(unix.CLONE_NEWNET))
	own, err := cgroup.Find("")
	must(t, err)
	for range count {
		group := own.Child("bobbin-test-" + rand.Text())
		must(t, group.Make())
		t.Cleanup(func() { must(t, group.Remove()) })
		groups = append(groups, group)
	}
	return groups
}

// wantClasses compares the rates of the containers' classes, in megabits a second, by their numbers.
func wantClasses(t *testing.T, want map[uint16]uint64) {
	t.Helper()
	link, err := netlink.LinkByName("lo")
	must(t, err)
	classes, err := netlink.ClassList(link, 0)
	must(t, err)
	got := map[uint16]uint64{}
	for _, class := range classes {
		if a := class.Attrs(); a.Parent == handle(containersClass) {
			got[uint16(a.Handle)] = class.(*netlink.HtbClass).Rate * 8 / 1e6
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("the classes are %v, want %v", got, want)
	}
}

func TestClassesOutliveTheShaperAndGoWithTheirContainers(t *testing.T) {
	groups := inOwnNetwork(t, 4)
	config := Config{Interface: "lo", Total: 100_000, Containers: 400, Each: 8}
	s, err := Open(config, "first", nil)
	must(t, err)
	for _, group := range append(groups[:3:3], groups[0]) {
		must(t, s.Add(group))
	}
	must(t, s.Close())
	wantClasses(t, map[uint16]uint64{4: 8, 5: 8, 6: 8})

	_, err = Open(config, "second", nil)
	linuxtest.Refused(t, err, "will not replace")
	must(t, Withdraw("lo", "second"))
	wantClasses(t, map[uint16]uint64{4: 8, 5: 8, 6: 8})

	// Two containers have ended meanwhile, one was started unshaped, and the rate has changed.
	config.Each = 9
	s, err = Open(config, "first", groups[2:])
	must(t, err)
	wantClasses(t, map[uint16]uint64{4: 9, 6: 9})
	must(t, s.Release(func(group cgroup.Group) bool { return group == groups[2] }))
	wantClasses(t, map[uint16]uint64{4: 9})

	must(t, s.Release(func(cgroup.Group) bool { return true }))
	must(t, s.Close())
	s, err = Open(config, "second", nil)
	must(t, err)
	must(t, s.Close())
}

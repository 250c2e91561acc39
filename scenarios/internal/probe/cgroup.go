package probe

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

// makeCgroup makes a v2 cgroup beneath the test's own. When the test ends, all that is in it is killed.
func makeCgroup(t testing.TB) string {
	t.Helper()
	mounts, err := mountinfo.GetMounts(mountinfo.FSTypeFilter("cgroup2"))
	if err != nil || len(mounts) == 0 {
		t.Fatalf("no mount of the cgroup v2 hierarchy: %v", err)
	}
	own := strings.TrimPrefix(Process(os.Getpid()).cgroup(), mounts[0].Root)
	dir, err := MakeOpenDir(filepath.Join(mounts[0].Mountpoint, own))
	must(t, err)
	t.Cleanup(func() {
		EmptyCgroup(t, dir)
		for _, child := range slices.Backward(append(legacyTwins(dir), CgroupsBeneath(dir)...)) {
			must(t, os.Remove(child))
		}
		must(t, os.Remove(dir))
	})
	return dir
}

// EmptyCgroup kills all that is in and beneath a cgroup of the test's.
func EmptyCgroup(t testing.TB, dir string) {
	t.Helper()
	Await(t, "the test's cgroup to empty", func() bool {
		if os.WriteFile(filepath.Join(dir, "cgroup.kill"), []byte("1"), 0) != nil { // before Linux 5.14
			for _, group := range append(CgroupsBeneath(dir), dir) {
				killMembers(group)
			}
		}
		return !isPopulated(dir)
	})
}

func killMembers(group string) {
	members, _ := os.ReadFile(filepath.Join(group, "cgroup.procs"))
	for member := range strings.FieldsSeq(string(members)) {
		if pid, _ := strconv.Atoi(member); pid > 0 {
			_ = unix.Kill(pid, unix.SIGKILL)
		}
	}
}

// InCgroup makes a command start in a cgroup. It must have a SysProcAttr.
func InCgroup(t testing.TB, cmd *exec.Cmd, cgroup string) {
	t.Helper()
	if _, _, errno := unix.Syscall(unix.SYS_CLONE3, 0, 0, 0); errno == unix.ENOSYS {
		// Only root can move itself, so another account's command stays where the test is.
		const join = `[ ! -w "$0/cgroup.procs" ] || echo $$ >"$0/cgroup.procs" && unset PWD && exec "$@"`
		cmd.Args = slices.Concat([]string{"sh", "-c", join, cgroup, cmd.Path}, cmd.Args[1:])
		cmd.Path = "/bin/sh"
		return
	}
	dir, err := os.Open(cgroup)
	must(t, err)
	t.Cleanup(func() { dir.Close() })
	cmd.SysProcAttr.UseCgroupFD, cmd.SysProcAttr.CgroupFD = true, int(dir.Fd())
}

func (p Process) cgroup() string {
	_, path, _ := strings.Cut("\n"+p.Read("cgroup"), "\n0::")
	return strings.TrimSpace(path)
}

func isPopulated(cgroup string) bool {
	events, _ := os.ReadFile(filepath.Join(cgroup, "cgroup.events"))
	return strings.Contains(string(events), "populated 1")
}

// CgroupsBeneath lists each cgroup before its children.
func CgroupsBeneath(cgroup string) []string {
	var found []string
	_ = filepath.WalkDir(cgroup, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() && path != cgroup {
			found = append(found, path)
		}
		return nil
	})
	return found
}

// LegacyCgroups lists the v1 cgroups, beneath the test's own, of the node whose tree has this name. Each comes before its children.
func LegacyCgroups(tree string) []string {
	var found []string
	mounts, _ := mountinfo.GetMounts(mountinfo.FSTypeFilter("cgroup"))
	for line := range strings.Lines(Process(os.Getpid()).Read("cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		for _, mount := range mounts {
			twin := filepath.Join(mount.Mountpoint, strings.TrimPrefix(fields[2], mount.Root), tree)
			if _, err := os.Stat(twin); err == nil && strings.Contains(mount.VFSOptions+",", ","+fields[1]+",") {
				found = append(append(found, twin), CgroupsBeneath(twin)...)
			}
		}
	}
	return found
}

// legacyTwins lists what the nodes beneath a v2 cgroup have in v1.
func legacyTwins(cgroup string) []string {
	var found []string
	trees, _ := filepath.Glob(cgroup + "/bobbin-*")
	for _, tree := range trees {
		found = append(found, LegacyCgroups(filepath.Base(tree))...)
	}
	return found
}

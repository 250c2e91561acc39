package gpubar

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/domain"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// No driver has these devices, so an open that gets past the bar fails in another way.
func TestOnlyOtherGPUsAreBarred(t *testing.T) {
	linuxtest.NeedRoot(t)
	major, dir := linuxtest.Major(t), linuxtest.OpenDir(t)
	own, err := cgroup.Find("")
	must(t, err)
	group := own.Child("bobbin-test-" + filepath.Base(dir))
	born, err := group.Open()
	must(t, err)
	defer group.RemoveIfUnused()
	defer born.Close()
	bar, err := Open(major)
	must(t, err)
	must(t, bar.Confine(group, []domain.GPUMinor{0, 7}))
	bar.Close()

	for i, c := range []struct {
		kind, major, minor uint32
		barred             bool
	}{
		{unix.S_IFCHR, major, 0, false}, {unix.S_IFCHR, major, 7, false}, {unix.S_IFCHR, major, 254, false}, {unix.S_IFCHR, major, 255, false},
		{unix.S_IFCHR, major, 1, true}, {unix.S_IFCHR, major, 253, true}, {unix.S_IFCHR, major, 256 + 7, true},
		{unix.S_IFBLK, major, 1, false}, {unix.S_IFCHR, major + 1, 1, false},
	} {
		node := filepath.Join(dir, fmt.Sprint(i))
		must(t, unix.Mknod(node, c.kind|0o600, int(unix.Mkdev(c.major, c.minor))))
		for _, access := range []string{"<", ">"} {
			cmd := exec.CommandContext(t.Context(), "/bin/bash", "-c", ": "+access+node)
			cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
			cmd.SysProcAttr = &syscall.SysProcAttr{UseCgroupFD: true, CgroupFD: int(born.Fd())}
			output, _ := cmd.CombinedOutput()
			if want := map[bool]string{true: "not permitted", false: "No such device"}[c.barred]; !strings.Contains(string(output), want) {
				t.Errorf("%+v, with %s: got %q, want %q", c, access, output, want)
			}
		}
	}
}

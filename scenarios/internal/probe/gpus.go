package probe

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// GPUs are stand-ins: pseudo-terminals, which are character devices that one test has to itself, and a script in nvidia-smi's place.
type GPUs struct {
	// Minors fall as the indexes rise, so that taking one for the other shows.
	Minors []int
	Tool   string
}

const terminalMajor = 136

// NewGPUs makes some that every account could open.
func NewGPUs(t testing.TB, count int) *GPUs {
	t.Helper()
	g := &GPUs{Tool: filepath.Join(OpenDir(t, "/var/lib"), "nvidia-smi")}
	for range count {
		master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
		must(t, err)
		t.Cleanup(func() { master.Close() })
		minor, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
		must(t, err)
		must(t, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
		must(t, os.Chmod(fmt.Sprint("/dev/pts/", minor), 0o666))
		g.Minors = append(g.Minors, minor)
	}
	slices.Reverse(g.Minors)
	script := "#!/bin/sh\n[ \"$*\" = '-x -q' ] && cat <<END\n<nvidia_smi_log><driver_version>1.2.3</driver_version>\n"
	for i, minor := range g.Minors {
		script += fmt.Sprintf("<gpu><product_name>Stand-in</product_name><uuid>GPU-%d</uuid><minor_number>%d</minor_number>"+
			"<utilization><gpu_util>25 %%</gpu_util></utilization></gpu>\n", i, minor)
	}
	must(t, os.WriteFile(g.Tool, []byte(script+"</nvidia_smi_log>\nEND\n"), 0o755))
	return g
}

// Settings have a node find them.
func (g *GPUs) Settings() []string {
	return []string{
		"yarn.nodemanager.resource-plugins.gpu.path-to-discovery-executables=" + g.Tool,
		fmt.Sprint("bobbin.gpu.major-device-number=", terminalMajor),
	}
}

// Paths returns their device nodes, by index.
func (g *GPUs) Paths() (paths []string) {
	for _, minor := range g.Minors {
		paths = append(paths, fmt.Sprint("/dev/pts/", minor))
	}
	return paths
}

// Try is shell code that tries each one, and prints a line such as "GPUs: no open no no". Only the kernel's bar makes a "no".
func (g *GPUs) Try() string { return TryGPUs(strings.Join(g.Paths(), " ")) }

// TryGPUs is [GPUs.Try] for the paths that some words of the shell come to.
func TryGPUs(words string) string {
	return `printf GPUs:; for gpu in ` + words + `; do ` +
		`case $( (: <>$gpu) 2>&1) in '') printf ' open';; *'not permitted') printf ' no';; *) printf ' ?';; esac; done; echo; `
}

// Claims returns the host-wide claims on them.
func (g *GPUs) Claims() (claims []string) {
	for _, minor := range g.Minors {
		found, _ := filepath.Glob(fmt.Sprintf("%s-gpus/%d:%d", claimDir, terminalMajor, minor))
		claims = append(claims, found...)
	}
	return claims
}

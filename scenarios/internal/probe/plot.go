package probe

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

const (
	lowestUID   = 1_900_200_000
	uidsPerPlot = 20
	plots       = 5000
	claimDir    = "/run/bobbin"
)

// Plot is a part of the host that only one test uses, so whatever is found there is that test's.
type Plot struct {
	// Dir is a directory in /tmp that every account can enter.
	Dir string
	// Cgroup is empty without root.
	Cgroup string
	// FirstUID and LastUID bound a range that no account uses.
	FirstUID, LastUID int
}

// NewPlot reserves a plot, and clears it when the test ends.
func NewPlot(t testing.TB) *Plot {
	t.Helper()
	p := &Plot{FirstUID: reserveUIDs(t), Dir: OpenDir(t, "/tmp")}
	p.LastUID = p.FirstUID + uidsPerPlot - 1
	if IsRoot() {
		t.Cleanup(func() {
			for _, claim := range p.Claims() {
				must(t, os.Remove(claim))
			}
		})
		p.Cgroup = makeCgroup(t)
	}
	return p
}

// reserveUIDs holds an abstract socket that is named after the range, which keeps other test processes off it.
func reserveUIDs(t testing.TB) (first int) {
	t.Helper()
	for _, index := range rand.Perm(plots) {
		first = lowestUID + index*uidsPerPlot
		if socket, err := net.Listen("unix", "@bobbin-test-uids-"+strconv.Itoa(first)); err == nil {
			t.Cleanup(func() { socket.Close() })
			return first
		}
	}
	t.Fatal("every range of test uids is taken")
	return 0
}

// UIDRange returns the value for bobbin.pool.uid-range.
func (p *Plot) UIDRange() string { return fmt.Sprintf("%d-%d", p.FirstUID, p.LastUID) }

// Flags keep a node's uids and cgroups within the plot.
func (p *Plot) Flags() []string {
	return []string{"-Dbobbin.pool.uid-range=" + p.UIDRange(), "-Dbobbin.cgroup.root=" + p.Cgroup}
}

// Has reports whether a uid is in the plot's range.
func (p *Plot) Has(uid int) bool { return p.FirstUID <= uid && uid <= p.LastUID }

// Claims returns the host-wide claims that name a directory of the plot.
func (p *Plot) Claims() []string {
	all, _ := filepath.Glob(claimDir + "/[0-9]*")
	var own []string
	for _, claim := range all {
		if content, _ := os.ReadFile(claim); strings.Contains(string(content), p.Dir+"/") {
			own = append(own, claim)
		}
	}
	return own
}

// Leases describes all that the plot's uids have: processes, files and claims.
func (p *Plot) Leases() []string {
	found := p.Claims()
	for _, process := range Processes(func(process Process) bool { return p.Has(process.UID()) }) {
		found = append(found, process.String())
	}
	_ = filepath.Walk(p.Dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && p.Has(int(info.Sys().(*syscall.Stat_t).Uid)) {
			found = append(found, path)
		}
		return nil
	})
	return found
}

// Remains describes each process, cgroup and mount in the plot.
func (p *Plot) Remains() []string {
	var found []string
	for _, process := range Processes(p.contains) {
		found = append(found, process.String())
	}
	if p.Cgroup != "" {
		found = append(found, CgroupsBeneath(p.Cgroup)...)
	}
	for mount := range strings.Lines(Process(os.Getpid()).Read("mountinfo")) {
		if strings.Contains(mount, p.Dir) {
			found = append(found, mount)
		}
	}
	return found
}

func (p *Plot) contains(process Process) bool {
	return process.WorksIn(p.Dir) || p.Cgroup != "" && strings.Contains(process.cgroup(), filepath.Base(p.Cgroup))
}

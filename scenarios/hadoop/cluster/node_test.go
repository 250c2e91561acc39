package cluster

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

// node is Bobbin in one scenario, which fails if a clean stop leaves anything of a container.
type node struct {
	*cluster
	t    *testing.T
	plot *probe.Plot
	args []string
	// logStart is where its share of Bobbin's log begins.
	logStart int
}

const (
	withoutPool  = "yarn.nodemanager.linux-container-executor.secure-mode.use-pool-user=false"
	withRecovery = "yarn.nodemanager.recovery.enabled=true"
)

// startNode returns once the node has registered. As in Hadoop's defaults, its directories lie under /tmp.
func (c *cluster) startNode(t *testing.T, settings ...string) *node {
	t.Helper()
	n := c.newNode(t)
	n.set(settings...)
	n.start()
	return n
}

func (c *cluster) newNode(t *testing.T) *node {
	t.Helper()
	n := &node{cluster: c, t: t, plot: probe.NewPlot(t), logStart: len(c.Log(lab.Bobbin))}
	n.args = n.plot.Flags()
	n.set(
		"hadoop.tmp.dir="+n.plot.Dir,
		"yarn.nodemanager.local-dirs="+n.path("local1")+","+n.path("local2"),
		"yarn.nodemanager.log-dirs="+n.path("logs"),
	)
	t.Cleanup(func() {
		if err := c.Stop(lab.Bobbin); err != nil {
			t.Error(err)
		}
		for _, thing := range append(n.plot.Leases(), n.plot.Remains()...) {
			t.Errorf("left behind: %s", thing)
		}
		n.wantReplay()
		if t.Failed() {
			t.Logf("the node's log:\n%s", n.log())
		} else {
			must(t, c.AwaitNodes(context.WithoutCancel(t.Context()), 0)) // the next node has the same id
		}
	})
	return n
}

// set takes effect at the next start.
func (n *node) set(settings ...string) {
	for _, setting := range settings {
		n.args = append(n.args, "-D", setting)
	}
}

// poolOf is the setting for a pool of the plot's first uids.
func (n *node) poolOf(size int) string {
	return fmt.Sprintf("bobbin.pool.uid-range=%d-%d", n.plot.FirstUID, n.plot.FirstUID+size-1)
}

// wantReplay requires that the simulator's core answers all that the real node recorded in the same way.
func (n *node) wantReplay() {
	files, _ := filepath.Glob(n.path("yarn-nm-recovery/bobbin/node/recording*.jsonl"))
	if len(files) == 0 {
		n.t.Error("the node has recorded nothing")
	}
	for _, file := range files {
		if output, err := exec.Command(n.binary, "sim", "replay", file).CombinedOutput(); err != nil {
			n.t.Errorf("%v: %s", err, output)
		}
	}
}

func (n *node) path(name string) string { return filepath.Join(n.plot.Dir, name) }

func (n *node) log() string { return n.Log(lab.Bobbin)[n.logStart:] }

func (n *node) admissions() int { return strings.Count(n.log(), `msg="node admit"`) }

func (n *node) start() {
	n.t.Helper()
	n.startBy(n.binary)
}

// startBy runs a program that becomes Bobbin.
func (n *node) startBy(program string) {
	n.t.Helper()
	before := n.admissions()
	must(n.t, n.StartBobbin(program, n.args...))
	n.await("the node to register", func() bool { return n.admissions() > before })
	must(n.t, n.AwaitNodes(n.t.Context(), 1))
}

// process returns the warden's child.
func (n *node) process() probe.Process {
	n.t.Helper()
	children := probe.Process(n.PID(lab.Bobbin)).Children("bobbin-node")
	if len(children) != 1 {
		n.t.Fatalf("the warden has the nodes %v, want one", children)
	}
	return children[0]
}

// crash kills the warden with SIGKILL, which takes the node's process with it.
func (n *node) crash() {
	n.t.Helper()
	process := n.process()
	must(n.t, n.Kill(lab.Bobbin))
	n.await("the node's process to exit", func() bool { return !process.Alive() })
}

// await fails at once if a daemon dies.
func (n *node) await(what string, condition func() bool) {
	n.t.Helper()
	n.Await(n.t, what, condition)
}

// awaitReturnOf waits for the node to say that a uid is free, and checks that it is.
func (n *node) awaitReturnOf(uid int) {
	n.t.Helper()
	n.await("the lease to return", func() bool { return n.hasFreed(uid) })
	if left := n.plot.Leases(); len(left) > 0 {
		n.t.Errorf("uid %d is free, but there are still: %q", uid, left)
	}
}

func (n *node) hasFreed(uid int) bool {
	for line := range strings.Lines(n.log()) {
		if strings.Contains(line, `msg="lease scrubbed"`) && strings.Contains(line, fmt.Sprintf("%d state=free", uid)) {
			return true
		}
	}
	return false
}

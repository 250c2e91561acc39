package limits

import (
	"bobbin/scenarios/internal/lab"

	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"bobbin/scenarios/internal/probe"
)

// serveIn starts a node in a cgroup, as systemd does, and returns its log once it listens.
func (n *node) serveIn(cgroup string) string {
	log, err := os.Create(filepath.Join(n.Dir, "log"))
	must(n.t, err)
	defer log.Close()
	n.settings = append(n.settings, "bobbin.cgroup.root=", "hadoop.tmp.dir="+n.Dir, "yarn.nodemanager.log-dirs="+n.Dir+"/logs",
		"yarn.nodemanager.hostname=127.0.0.1", "yarn.nodemanager.webapp.address=127.0.0.1:0",
		"yarn.resourcemanager.resource-tracker.address="+n.silentManager())
	cmd := n.command()
	cmd.Args[1], cmd.Stderr = "serve", log
	probe.InCgroup(n.t, cmd, cgroup)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	serving := lab.Start(n.t, cmd)
	n.t.Cleanup(func() { probe.Await(n.t, "the node to stop", serving.HasExited) }) // as the test's end tells it to
	serving.Reaches(n.t, "the node to listen", func() bool { return strings.Contains(n.read(log.Name()), "listening") })
	return n.read(log.Name())
}

// limiters returns those of the controllers that Bobbin uses which one of its cgroup's files lists.
func (n *node) limiters(file string) []string {
	return slices.DeleteFunc(strings.Fields(n.read(filepath.Join(n.Cgroup, file))), func(controller string) bool {
		return controller != "memory" && controller != "cpu" && controller != "pids"
	})
}

func TestANodeAloneInItsCgroupGetsEveryController(t *testing.T) {
	n := newNode(t)
	log := n.serveIn(n.Cgroup)
	if wantMatch(t, log, "listening"); strings.Contains(log, "limited") || strings.Contains(log, "shared by") {
		t.Errorf("it lacks a controller:\n%s", log)
	}
	// It has reason to move only where the controllers are in v2.
	moved := n.read(n.Cgroup+"/cgroup.procs") == ""
	if v2 := n.limiters("cgroup.controllers"); moved != (len(v2) > 0) || !slices.Equal(n.limiters("cgroup.subtree_control"), v2) {
		t.Errorf("it moved: %t, with these controllers in v2: %q", moved, v2)
	}
}

func TestACgroupWithOtherProcessesIsLeftAsItIs(t *testing.T) {
	n := newNode(t)
	neighbour := n.command()
	neighbour.Path, neighbour.Args = "/bin/sh", []string{"sh", "-c", "exec tail -f /dev/null"}
	must(t, neighbour.Start())
	t.Cleanup(func() { _ = neighbour.Wait() })
	must(t, os.WriteFile(n.Cgroup+"/cgroup.procs", []byte(strconv.Itoa(neighbour.Process.Pid)), 0))
	log := n.serveIn(n.Cgroup)
	wantMatch(t, log, "listening")
	if polls := strings.Contains(log, "only by polling"); polls != slices.Contains(n.limiters("cgroup.controllers"), "memory") {
		t.Errorf("it polls: %t\n%s", polls, log)
	}
	if handed := strings.TrimSpace(n.read(n.Cgroup + "/cgroup.subtree_control")); handed != "" {
		t.Errorf("the cgroup now hands down %s", handed)
	}
}

// silentManager returns the address of a listener that hangs up on every caller.
func (n *node) silentManager() string {
	listener, err := new(net.ListenConfig).Listen(n.t.Context(), "tcp", "127.0.0.1:0")
	must(n.t, err)
	n.t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

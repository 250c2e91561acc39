package cluster

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

// freeze returns once a daemon has stopped in its tracks.
func (n *node) freeze(daemon lab.Daemon) {
	n.t.Helper()
	must(n.t, syscall.Kill(n.PID(daemon), syscall.SIGSTOP))
	n.await(string(daemon)+" to freeze", func() bool { return strings.HasPrefix(probe.Process(n.PID(daemon)).Status("State"), "T") })
}

func (c *cluster) answersWithoutManager(t *testing.T) {
	n := c.startNode(t, withRecovery)
	app := n.submit("alice")
	survivor, stopped := app.startPaused(pause+"exit 42"), app.startPaused(pause)

	n.crash()
	n.set("yarn.resourcemanager.resource-tracker.address=" + n.Setting("yarn.nodemanager.localizer.address")) // the lab's, and unused
	must(t, n.StartBobbin(n.binary, n.args...))
	survivor.wantRunning()
	stopped.stop()
	n.await("the node to say COMPLETE", func() bool { return stopped.status().State == "COMPLETE" })
	if got := n.admissions(); got != 1 {
		t.Fatalf("the node has registered %d times, though its second run has no ResourceManager", got)
	}

	n.crash()
	n.set("yarn.resourcemanager.resource-tracker.address=" + n.Setting("yarn.resourcemanager.resource-tracker.address"))
	n.start()
	stopped.wantExit(-105)
	survivor.resume()
	survivor.wantExit(42)
}

func (c *cluster) finishesPendingKill(t *testing.T) {
	n := c.startNode(t, withRecovery)
	doomed := n.submit("alice").startPaused("echo $$; " + pause)
	n.freeze(lab.Bobbin) // the node accepts the stop, and its warden never acts on it
	doomed.stop()
	n.crash()
	if !doomed.shell().Alive() {
		t.Fatal("the container ended before the restart")
	}
	n.start()
	doomed.wantExit(-105, "Container killed by the ApplicationMaster.")
	if doomed.shell().Alive() {
		t.Error("the container still runs")
	}
}

func (c *cluster) finishesPendingDeletion(t *testing.T) {
	n := c.startNode(t, withRecovery)
	app := n.submit("alice")
	app.start(script("mkdir ../locked && touch ../locked/file ~/file /tmp/file && chmod 0 ../locked")).wantExit(0)
	locked := n.path("local1/usercache/alice/appcache/" + app.id + "/locked")
	n.freeze(lab.Bobbin)
	app.finish()
	n.await("the node to hear of the end", func() bool { return strings.Contains(n.log(), `msg="application finish"`) })
	n.crash()
	_, err := os.Stat(locked)
	must(t, err)

	n.start()
	n.awaitReturnOf(n.plot.FirstUID)
	if _, err := os.Stat(locked); !os.IsNotExist(err) {
		t.Errorf("%s was not deleted: %v", locked, err)
	}
}

func (c *cluster) honoursLeasesOutsideThePool(t *testing.T) {
	n := c.startNode(t, withRecovery)
	kept, dropped := n.plot.FirstUID, n.plot.FirstUID+1
	alice, bob := n.submit("alice"), n.submit("bob")
	alice.startPaused("id -u; " + pause).wantOutput(fmt.Sprintln(kept) + "paused\n")
	outside := bob.startPaused(pause + "id -u; exit 42")

	n.crash()
	n.set(n.poolOf(1), "bobbin.pool.wait-ms=100")
	n.start()
	outside.resume()
	outside.wantExit(42)
	outside.wantOutput("paused\n" + fmt.Sprintln(dropped))
	bob.startPaused("id -u; " + pause).wantOutput(fmt.Sprintln(dropped) + "paused\n")

	bob.finish()
	n.await("the uid outside the pool to be free", func() bool { return n.hasFreed(dropped) })
	n.submit("carol").start(script("true")).wantExit(-100, "The pool has 1")
	alice.finish()
	n.awaitReturnOf(kept)
}

// upgradesFrom has a release start containers, and this binary see them to their ends.
func (c *cluster) upgradesFrom(release string, settings ...string) func(*testing.T) {
	return func(t *testing.T) {
		n := c.newNode(t)
		n.set(append(settings, withRecovery, "yarn.nodemanager.recovery.supervised=true")...)
		n.args = append(n.args, "--conf", c.ConfDir())
		n.startBy(release)
		words := resource{Link: "words", URL: c.publish(t)["hdfs"] + "/words", Type: "FILE", Visibility: "APPLICATION"}
		app := n.submit("alice")
		survivor := app.startPaused(pause+"cat words >/dev/null && exit 42", words)
		meanwhile, stopped := app.startPaused(pause+"exit 43"), app.startPaused(pause)
		must(t, n.Stop(lab.Bobbin))
		meanwhile.resume()
		n.set("yarn.nodemanager.recovery.supervised=false") // so that the last stop leaves nothing
		n.start()

		meanwhile.wantExit(43)
		survivor.wantRunning()
		app.start(script("cat words >/dev/null", words)).wantExit(0)
		stopped.do(call{Method: "stop", Container: stopped.id}, nil)
		stopped.wantExit(-105)
		survivor.resume()
		survivor.wantExit(42)
	}
}

func (c *cluster) upgradesInPlace(t *testing.T) {
	n := c.startNode(t, withRecovery, "yarn.nodemanager.recovery.supervised=true")
	words := resource{Link: "words", URL: c.publish(t)["hdfs"] + "/words", Type: "FILE", Visibility: "APPLICATION"}
	app := n.submit("alice")
	survivor := app.startPaused(pause + "id -u; exit 42")

	// As a package manager does it: the file is replaced while the old one runs.
	content, err := os.ReadFile(n.binary)
	must(t, err)
	must(t, os.WriteFile(n.binary+".new", append(content, "the next release"...), 0o755))
	must(t, os.Rename(n.binary+".new", n.binary))
	meanwhile := app.startPaused("echo $$; cat words || exit; "+pause+"exit 43", words)
	must(t, n.Stop(lab.Bobbin))
	meanwhile.resume()
	n.await("a container to end while the node is down", func() bool { return !meanwhile.shell().Alive() })
	n.set("yarn.nodemanager.recovery.supervised=false") // so that the last stop leaves nothing
	n.start()

	if !strings.HasSuffix(n.process().Read("exe"), "the next release") {
		t.Error("the node runs the old binary")
	}
	meanwhile.wantExit(43)
	survivor.wantRunning()
	survivor.resume()
	survivor.wantExit(42)
	survivor.wantOutput("paused\n" + fmt.Sprintln(n.plot.FirstUID))
}

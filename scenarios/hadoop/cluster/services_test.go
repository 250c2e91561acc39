package cluster

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"bobbin/domain/pool"
	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

// diarist is a node with testdata/Diary.java as a service.
type diarist struct {
	*node
	read int // how many lines have been checked
}

const motto = "start <é> & ${unset}"

// startDiarist keeps the node's state behind a directory that the service's account may not enter.
func (c *cluster) startDiarist(t *testing.T, settings ...string) *diarist {
	t.Helper()
	n := c.newNode(t)
	if output, err := exec.Command("javac", "-cp", c.ClassPath(), "-d", n.path("classes"), "testdata/Diary.java").CombinedOutput(); err != nil {
		t.Fatalf("javac: %v\n%s", err, output)
	}
	must(t, os.Mkdir(n.path("yarn-nm-recovery"), 0o700))
	n.set(withRecovery, "diary.motto="+strings.TrimPrefix(motto, "start "),
		"yarn.nodemanager.aux-services=diary", "yarn.nodemanager.aux-services.diary.class=Diary",
		"yarn.nodemanager.aux-services.diary.classpath="+n.path("classes"), "bobbin.services.java.opts="+strings.Join(c.JVMFlags(), " "))
	n.set(settings...)
	n.start()
	return &diarist{node: n}
}

// wantLines waits for the next entries.
func (d *diarist) wantLines(want ...string) {
	d.t.Helper()
	var lines []string
	d.await("the diary to say "+strings.Join(want, ", "), func() bool {
		content, _ := os.ReadFile(d.path("yarn-nm-recovery/bobbin/services/data/nm-aux-services/diary/diary"))
		lines = strings.Split(string(content), "\n")
		return len(lines) > d.read+len(want)
	})
	if got := lines[d.read : d.read+len(want)]; !slices.Equal(got, want) {
		d.t.Fatalf("the diary has %q, want %q", got, want)
	}
	d.read += len(want)
}

func (n *node) jvm() probe.Process {
	n.t.Helper()
	all := probe.Processes(func(p probe.Process) bool {
		return int(p.Parent()) == n.PID(lab.Bobbin) && strings.Contains(p.Read("cmdline"), "bobbin.Host")
	})
	if len(all) != 1 {
		n.t.Fatalf("the warden has the JVMs %v, want one", all)
	}
	return all[0]
}

func withData(l launch, data string) launch {
	l.Services = map[string]string{"diary": data}
	return l
}

func (c *cluster) hostsJavaServices(t *testing.T) {
	d := c.startDiarist(t)
	a := d.submit("alice")
	stays := a.allocate()
	var metadata map[string]string
	a.do(call{Method: "start", Container: stays.id, Launch: new(withData(script("echo $NM_AUX_SERVICE_diary; "+pause), "first"))}, &metadata)
	stays.awaitOutput("ZGVhcg==\npaused\n")
	if metadata["diary"] != "dear" {
		t.Errorf("the master is told the metadata %q", metadata)
	}
	live := []string{motto, "begin " + stays.id + " alice TASK", "join " + a.id + " alice first"}
	d.wantLines(live...)
	if uid := d.jvm().UID(); uid != pool.ServicesUID {
		t.Errorf("the JVM has the uid %d", uid)
	}

	brief := a.start(withData(script(pause), "throw"))
	d.wantLines("begin "+brief.id+" alice TASK", "join "+a.id+" alice throw")
	brief.awaitOutput("paused\n")
	brief.resume()
	d.wantLines("end " + brief.id)

	must(t, syscall.Kill(int(d.jvm()), syscall.SIGKILL))
	d.wantLines(live...)
	if os.Getenv("BOBBIN_LONG") != "" {
		orphan := d.jvm()
		must(t, syscall.Kill(int(orphan), syscall.SIGSTOP))
		d.crash()
		d.start()
		d.wantLines(live...)
		if orphan.Alive() {
			t.Error("the JVM of the last run lives on")
		}
	}
	stays.wantRunning()
	a.finish()
	d.wantLines("end "+stays.id, "finish "+a.id)
	d.awaitReturnOf(d.plot.FirstUID)
	wantPhrases(t, d.log(), "as asked", "the Java services are down")
}

func (c *cluster) replacesAHungJVM(t *testing.T) {
	d := c.startDiarist(t, "bobbin.services.java.timeout=30")
	d.wantLines(motto)
	d.await("the services to start", func() bool { return strings.Contains(d.log(), "the Java services have started") })
	hung := d.jvm()
	must(t, syscall.Kill(int(hung), syscall.SIGSTOP))
	a := d.submit("alice")
	meanwhile := a.start(script("echo $NM_AUX_SERVICE_diary"))
	meanwhile.wantExit(0)
	meanwhile.wantOutput("ZGVhcg==\n")
	a.finish()
	d.wantLines(motto, "begin "+meanwhile.id+" alice TASK", "end "+meanwhile.id, "finish "+a.id)
	if hung.Alive() {
		t.Error("the JVM that hung lives on")
	}
	wantPhrases(t, d.log(), "no answer in 30s")
	d.awaitReturnOf(d.plot.FirstUID)
	must(t, d.Stop(lab.Bobbin))
	d.wantLines("stop")
}

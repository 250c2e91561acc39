package duties

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"bobbin/adapters/linux"
	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

// sights is what one check of testdata/Duties.java saw.
type sights = map[string]string

var checks = []struct {
	name string
	want sights
	// onHadoop is where Hadoop's node differs. docs/reference/compatibility.md gives each reason.
	onHadoop sights
}{
	{name: "offer", want: sights{
		"memory, vcores": fmt.Sprint("1024, ", 4*runtime.NumCPU()), "fuel": "5", "a container's fuel": "2", "beyond the old size": "ready",
	}},
	{name: "labels", want: sights{"attributes": "nm.yarn.io/os(STRING)=debian", "partition": "fast"}},
	{name: "resize", want: sights{
		"grown, in the cgroup": "256", "grown, in the status": "256", "an old token": "YarnException",
		"shrunk, in the cgroup": "96", "shrunk, in the status": "96", "over the new limit": "-104",
	}, onHadoop: sights{"grown, in the cgroup": "none", "shrunk, in the cgroup": "none"}},
	{name: "localize", want: sights{"output": "ready / late", "statuses": "{first=COMPLETED, late=COMPLETED, missing=FAILED}", "afterwards": "RUNNING"}},
	{name: "upgrade", want: sights{
		"a commit of nothing": "YarnException", "a roll-back after the commit": "YarnException", "exit": "-105",
		"runs": "old first / new late first x / old first xx / broken first xxx / old first xxxx / new late first xxxxx / new late first xxxxxx",
	}},
	{name: "retry", want: sights{"exit 3": "3 after xfirst / xxfirst / xxxfirst", "exit 4": "4 after xfirst", "exit 143": "143 after xfirst"}},
	{name: "opportunistic", want: sights{
		"beyond the queue": "-108", "queued": "RUNNING SCHEDULED", "the newest, for a guaranteed one": "-108",
		"the oldest, for a promoted one": "-108", "demoted": "RUNNING", "the queue moves on": "ready",
	}},
	{name: "logLimit", want: sights{"exit": "-109"}},
	{name: "runtime", want: sights{"start": "YarnException"}, onHadoop: sights{"start": "nothing"}},
	{name: "healthScript", want: sights{"report": "ERROR the fan has stopped", "its container": "-100", "a new container": "0"}},
	{name: "disks", want: sights{"with one of two": "RUNNING", "a container is given it": "false", "after its return": "true"}},
}

func TestDuties(t *testing.T) {
	probe.NeedRoot(t)
	nodes := []lab.Daemon{lab.Bobbin}
	if os.Getenv("BOBBIN_LONG") != "" {
		nodes = append(nodes, lab.NodeManager)
	}
	for _, node := range nodes {
		t.Run(string(node), func(t *testing.T) {
			c := startCluster(t, node)
			for _, check := range checks {
				t.Run(check.name, func(t *testing.T) {
					want := maps.Clone(check.want)
					if node == lab.NodeManager {
						maps.Copy(want, check.onHadoop)
					}
					c.check(t, check.name, want)
				})
			}
			t.Run("leaving", c.leaves)
		})
	}
}

// leaves drains first: after a restart the ResourceManager counts the node's applications twice, and would wait for ever.
func (c *cluster) leaves(t *testing.T) {
	c.check(t, "decommission", sights{})
	if c.node == lab.Bobbin { // the cut in its capacity takes two heartbeats, so the application must outlast them
		probe.Await(t, "the node to notice the drain", func() bool { return strings.Contains(c.Log(lab.Bobbin), "is being drained") })
	}
	c.check(t, "endDecommission", sights{"before its end": "RUNNING", "exit": "7", "while its application runs": "DECOMMISSIONING"})
	probe.Await(t, "the node to obey SHUTDOWN", func() bool { return c.Check() != nil })
	if c.node == lab.Bobbin {
		c.wantNoRestartAfter(t, c.Check())
	}
	must(t, c.Reap(c.node))
	c.check(t, "recommission", sights{})

	c.startNode(t)
	c.check(t, "startSurvivor", sights{})
	must(t, c.Stop(c.node))
	c.check(t, "whileStopped", sights{"state": "RUNNING"})
	c.startNode(t)
	if c.node == lab.Bobbin {
		defer c.drainsOnceUnneeded(t)()
	}
	c.check(t, "endSurvivor", sights{"before its end": "RUNNING", "exit": "7"})
}

// wantNoRestartAfter takes how a node has ended that was drained and then decommissioned.
func (c *cluster) wantNoRestartAfter(t *testing.T, end error) {
	t.Helper()
	unit, err := os.ReadFile("../../../cmd/bobbin/packaging/bobbin.service")
	must(t, err)
	if !strings.Contains(end.Error(), "ended with exit status 3;") || !strings.Contains(string(unit), "\nRestartPreventExitStatus=3\n") {
		t.Errorf("systemd would restart a node that has ended so: %v", end)
	}
	if log := c.Log(lab.Bobbin); !strings.Contains(log, "decommissioned") {
		t.Errorf("the node's log ends with:\n%s", log[max(len(log)-3000, 0):])
	}
}

// drainsOnceUnneeded begins a drain while a container runs. What it returns waits for its end.
func (c *cluster) drainsOnceUnneeded(t *testing.T) func() {
	t.Helper()
	probe.Await(t, "the node to answer", func() bool { return exec.Command(c.binary, "status", "--conf", c.ConfDir()).Run() == nil })
	drain := exec.CommandContext(t.Context(), c.binary, "drain", "--conf", c.ConfDir())
	output, err := drain.StderrPipe()
	must(t, errors.Join(err, drain.Start()))
	lines := bufio.NewScanner(output)
	if lines.Scan(); lines.Text() != "waiting for applications: 1" {
		t.Fatalf("the drain says %q", lines.Text())
	}
	impatient, err := exec.Command(c.binary, "drain", "--conf", c.ConfDir(), "--timeout=2s").CombinedOutput()
	if err == nil || !strings.Contains(string(impatient), "still needed after 2s") {
		t.Errorf("one with a time-out: %v: %s", err, impatient)
	}
	return func() {
		if lines.Scan(); !strings.HasSuffix(lines.Text(), "is drained") || drain.Wait() != nil {
			t.Errorf("the drain says %q, and is %v", lines.Text(), drain.ProcessState)
		}
		probe.Await(t, "the lease to return", func() bool { return len(c.plot.Leases()) == 0 })
	}
}

type cluster struct {
	*lab.Lab
	node    lab.Daemon
	plot    *probe.Plot
	binary  string
	input   io.Writer
	output  *os.File
	answers *json.Decoder
}

func startCluster(t *testing.T, node lab.Daemon) *cluster {
	t.Helper()
	c, files := &cluster{node: node, plot: probe.NewPlot(t)}, probe.OpenDir(t, "/var/lib")
	write := func(dir, name, content string) string {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755))
		return filepath.Join(dir, name)
	}
	cat := write(files, "cat", "#!/bin/sh\nexec cat \"$1\"\n")
	memory := linux.NewMeter().Size().MemoryMB
	if node == lab.Bobbin {
		memory = linux.DetectHardware(c.plot.Cgroup).MemoryMB
	}
	settings := map[string]string{
		"fs.defaultFS": "file:///", "bobbin.pool.uid-range": c.plot.UIDRange(), "bobbin.cgroup.root": c.plot.Cgroup,
		"yarn.scheduler.capacity.resource-calculator":                           "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
		"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms":               "100",
		"yarn.resourcemanager.nodes.exclude-path":                               write(files, "excluded", ""),
		"yarn.resourcemanager.opportunistic-container-allocation.enabled":       "true",
		"yarn.resourcemanager.nm-container-queuing.sorting-nodes-interval-ms":   "100",
		"yarn.resourcemanager.decommissioning-nodes-watcher.poll-interval-secs": "1",
		"yarn.node-labels.enabled":                                              "true", "yarn.node-labels.configuration-type": "distributed",
		"yarn.node-labels.fs-store.root-dir": "file://" + files + "/labels", "yarn.node-attribute.fs-store.root-dir": "file://" + files + "/attributes",
	}
	for key, value := range map[string]string{
		"local-dirs": files + "/local1," + files + "/local2", "recovery.enabled": "true", "recovery.supervised": "true",
		"resource.memory-mb": "-1", "resource.cpu-vcores": "-1", "resource.detect-hardware-capabilities": "true",
		"resource.system-reserved-memory-mb":         strconv.FormatInt(memory-1024, 10),
		"resource.count-logical-processors-as-cores": "true", "resource.pcores-vcores-multiplier": "4",
		"resource.memory.enforced":                  "false", // or Hadoop's node leaves the limit to cgroups that it does not use
		"opportunistic-containers-max-queue-length": "2", "container-retry-minimum-interval-ms": "10", "container-monitor.interval-ms": "200",
		"container-log-monitor.enable": "true", "container-log-monitor.interval-ms": "200", "container-log-monitor.dir-size-limit-bytes": "1000000",
		"disk-health-checker.interval-ms": "200", "health-checker.interval-ms": "200",
		"health-checker.script.path": cat, "health-checker.script.opts": write(files, "health", ""),
		"node-labels.provider": "script", "node-labels.provider.fetch-interval-ms": "200",
		"node-labels.provider.script.path": cat, "node-labels.provider.script.opts": write(files, "partition", ""),
		"node-attributes.provider": "config", "node-attributes.provider.configured-node-attributes": "os,STRING,debian",
	} {
		settings["yarn.nodemanager."+key] = value
	}
	c.Lab = lab.ForTest(t, lab.Options{LogLevel: "WARN", Settings: settings})
	const file = "<configuration><property><name>%s</name><value>%s</value></property></configuration>"
	write(c.ConfDir(), "resource-types.xml", fmt.Sprintf(file, "yarn.resource-types", "example.com/fuel"))
	write(c.ConfDir(), "node-resources.xml", fmt.Sprintf(file, "yarn.nodemanager.resource-type.example.com/fuel", "5"))
	c.startClient(t)
	must(t, c.Start(lab.ResourceManager))
	c.startNode(t)
	return c
}

func (c *cluster) startNode(t *testing.T) {
	t.Helper()
	if c.node == lab.NodeManager {
		must(t, c.Start(lab.NodeManager))
		return
	}
	if c.binary == "" {
		var err error
		c.binary, err = lab.BuildBobbin(c.Dir())
		must(t, err)
	}
	must(t, c.StartBobbin(c.binary))
	must(t, c.AwaitNodes(t.Context(), 1))
}

func (c *cluster) startClient(t *testing.T) {
	t.Helper()
	java := c.Command(t.Context(), "alice", "testdata/Duties.java")
	output, end, err := os.Pipe()
	must(t, err)
	defer end.Close()
	java.Stdout, java.Stderr = end, t.Output()
	c.input, err = java.StdinPipe()
	must(t, errors.Join(err, java.Start()))
	t.Cleanup(func() {
		_ = java.Wait() // the test's context has killed it
		output.Close()
	})
	c.output, c.answers = output, json.NewDecoder(output)
}

// answerPatience only keeps a broken test from hanging.
const answerPatience = 6 * time.Minute

func (c *cluster) check(t *testing.T, name string, want sights) {
	t.Helper()
	var got sights
	_, err := fmt.Fprintln(c.input, name)
	must(t, errors.Join(err, c.output.SetReadDeadline(time.Now().Add(answerPatience)), c.answers.Decode(&got)))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +seen):\n%s", name, diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

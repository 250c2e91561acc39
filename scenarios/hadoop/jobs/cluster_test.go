package jobs

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

var submitters = []string{"alice", "bob"}

type cluster struct {
	*lab.Lab
	binary string
	nodes  []*node
}

type node struct {
	daemon lab.Daemon
	plot   *probe.Plot
	start  func(binary string, args ...string) error
	args   []string
}

func startMasters(t *testing.T, options lab.Options) *cluster {
	t.Helper()
	probe.NeedRoot(t)
	for _, name := range submitters {
		if _, err := user.Lookup(name); err == nil {
			t.Skipf("this host has an account %q, so the test would prove nothing", name)
		}
	}
	masters := []lab.Daemon{lab.NameNode, lab.DataNode, lab.ResourceManager}
	if options.TwoNameNodes && options.TwoManagers {
		masters = []lab.Daemon{lab.NameNode, lab.SecondNameNode, lab.DataNode, lab.ResourceManager, lab.SecondResourceManager}
	}
	c := &cluster{Lab: lab.ForTest(t, options, masters...)}
	var err error
	c.binary, err = lab.BuildBobbin(c.Dir())
	must(t, err)
	must(t, c.MakeJobDirs(submitters...))
	return c
}

func startCluster(t *testing.T, options lab.Options) *cluster {
	t.Helper()
	c := startMasters(t, options)
	const rolling = "yarn.nodemanager.log-aggregation.roll-monitoring-interval-seconds=2"
	c.addNode(t, lab.Bobbin, c.StartBobbin, append(c.sparkServices(t, c.SparePort(), c.SparePort()), rolling)...)
	c.addNode(t, lab.SecondBobbin, c.StartSecondBobbin,
		append(c.sparkServices(t, c.SparePort(), c.SparePort()), rolling, "yarn.nodemanager.log-aggregation.compression-type=gz")...)
	must(t, c.AwaitNodes(t.Context(), len(c.nodes)))
	return c
}

func (c *cluster) addNode(t *testing.T, daemon lab.Daemon, start func(string, ...string) error, settings ...string) {
	t.Helper()
	n := &node{daemon: daemon, plot: probe.NewPlot(t), start: start}
	for _, setting := range append(settings, "tez.shuffle.port="+c.SparePort(),
		"yarn.nodemanager.recovery.dir="+n.plot.Dir+"/state", "yarn.nodemanager.local-dirs="+n.plot.Dir+"/local1,"+n.plot.Dir+"/local2",
		"yarn.nodemanager.log-dirs="+n.plot.Dir+"/logs", "bobbin.pool.uid-range="+n.plot.UIDRange(), "bobbin.cgroup.root="+n.plot.Cgroup,
	) {
		n.args = append(n.args, "-D", setting)
	}
	c.nodes = append(c.nodes, n)
	t.Cleanup(func() {
		must(t, c.Stop(daemon))
		for _, thing := range append(n.plot.Leases(), n.plot.Remains()...) {
			t.Errorf("left behind: %s", thing)
		}
		recordings, _ := filepath.Glob(n.plot.Dir + "/state/bobbin/node/recording*.jsonl")
		if len(recordings) == 0 {
			t.Errorf("%s has left no recording", daemon)
		}
		for _, file := range recordings {
			if output, err := exec.Command(c.binary, "sim", "replay", file).CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		}
	})
	must(t, start(c.binary, n.args...))
}

// killAndRestartNodes sends SIGKILL to every process of Bobbin's.
func (c *cluster) killAndRestartNodes(t *testing.T) {
	t.Helper()
	for _, n := range c.nodes {
		admissions := func() int { return strings.Count(c.Log(n.daemon), `msg="node admit"`) }
		before := admissions()
		for _, child := range probe.Process(c.PID(n.daemon)).Children("bobbin-node") {
			process, err := os.FindProcess(int(child))
			must(t, err)
			must(t, process.Kill())
		}
		must(t, c.Kill(n.daemon))
		must(t, n.start(c.binary, n.args...))
		c.await(t, "the node to register again", func() bool { return admissions() > before })
	}
}

// await fails at once if a daemon dies.
func (c *cluster) await(t *testing.T, what string, condition func() bool) {
	t.Helper()
	probe.Await(t, what, func() bool {
		must(t, c.Check())
		return condition()
	})
}

func (c *cluster) awaitFreePools(t *testing.T) {
	t.Helper()
	for _, n := range c.nodes {
		c.await(t, "the leases to return", func() bool { return len(n.plot.Claims()) == 0 })
	}
}

// page returns a status and a body.
func (c *cluster) page(t *testing.T, user, url string) (int, string) {
	t.Helper()
	response, err := c.Get(t.Context(), user, url)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(body)
}

type appReport struct{ State, FinalStatus, LogAggregationStatus, AMHostHTTPAddress string }

func (c *cluster) report(t *testing.T, app string) appReport {
	t.Helper()
	var answer struct{ App appReport }
	_, body := c.page(t, "yarn", c.ResourceManagerURL()+"/ws/v1/cluster/apps/"+app)
	must(t, json.Unmarshal([]byte(body), &answer))
	return answer.App
}

// awaitLogs requires the ResourceManager to hear that all of an application's logs are saved, and the nodes to drop theirs.
func (c *cluster) awaitLogs(t *testing.T, app string) {
	t.Helper()
	c.await(t, "the aggregation to succeed", func() bool {
		status := c.report(t, app).LogAggregationStatus
		if status == "FAILED" {
			t.Fatalf("the logs of %s were not saved", app)
		}
		return status == "SUCCEEDED"
	})
	c.awaitNoLocalLogs(t, app)
}

func (c *cluster) awaitNoLocalLogs(t *testing.T, app string) {
	t.Helper()
	for _, n := range c.nodes {
		c.await(t, "the local logs to go", func() bool {
			_, err := os.Stat(n.plot.Dir + "/logs/" + app)
			return os.IsNotExist(err)
		})
	}
}

// client is one of Hadoop's, in the background.
type client struct {
	t              *testing.T
	stdout, stderr string // files
	ended          chan struct{}
	err            error
}

func launch(t *testing.T, cmd *exec.Cmd) *client {
	t.Helper()
	dir := t.TempDir()
	c := &client{t: t, stdout: dir + "/stdout", stderr: dir + "/stderr", ended: make(chan struct{})}
	for path, stream := range map[string]*io.Writer{c.stdout: &cmd.Stdout, c.stderr: &cmd.Stderr} {
		file, err := os.Create(path)
		must(t, err)
		defer file.Close()
		*stream = file
	}
	must(t, cmd.Start())
	go func() {
		c.err = cmd.Wait()
		close(c.ended)
	}()
	return c
}

func (c *cluster) launch(t *testing.T, user, tool string, args ...string) *client {
	t.Helper()
	return launch(t, c.Command(t.Context(), user, tool, args...))
}

func (c *client) read(path string) string {
	content, err := os.ReadFile(path)
	must(c.t, err)
	return string(content)
}

// wait returns the standard output of a client that must succeed.
func (c *client) wait() string {
	c.t.Helper()
	if <-c.ended; c.err != nil {
		c.t.Fatalf("%v\n%.2000s\n%s", c.err, c.read(c.stdout), c.read(c.stderr))
	}
	return c.read(c.stdout)
}

// wantRunning fails the test if the client has ended.
func (c *client) wantRunning() {
	c.t.Helper()
	select {
	case <-c.ended:
		c.t.Fatalf("the client has ended early: %v\n%s", c.err, c.read(c.stderr))
	default:
	}
}

var appID = regexp.MustCompile(`application_\d+_\d+`)

func (c *client) app() string { return appID.FindString(c.read(c.stderr)) }

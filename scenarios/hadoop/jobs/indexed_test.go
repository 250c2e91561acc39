//go:build frameworks

package jobs

import (
	"io"
	"maps"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"bobbin/adapters/aggregator"
	"bobbin/domain"
	"bobbin/ports"
	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

// One node is Hadoop's and one Bobbin, and each has room for only one of the two containers that are held.
func TestIndexedLogsOfAMixedCluster(t *testing.T) {
	probe.NeedRoot(t)
	settings := lab.SmallJobs()
	maps.Copy(settings, map[string]string{
		"yarn.log-aggregation-enable":                                       "true",
		"yarn.log-aggregation.file-formats":                                 "Indexed,TFile",
		"yarn.log-aggregation.file-controller.Indexed.class":                "org.apache.hadoop.yarn.logaggregation.filecontroller.ifile.LogAggregationIndexedFileController",
		"yarn.nodemanager.log-aggregation.compression-type":                 "gz",
		"yarn.nodemanager.log-aggregation.debug-enabled":                    "true",
		"yarn.nodemanager.resource.memory-mb":                               "1600",
		"yarn.nodemanager.log-aggregation.roll-monitoring-interval-seconds": "2",
	})
	c := &cluster{Lab: lab.ForTest(t, lab.Options{Settings: settings}, lab.NameNode, lab.DataNode, lab.ResourceManager, lab.NodeManager)}
	var err error
	c.binary, err = lab.BuildBobbin(c.Dir())
	must(t, err)
	must(t, c.MakeJobDirs(submitters...))
	c.addNode(t, lab.SecondBobbin, c.StartSecondBobbin)
	must(t, c.AwaitNodes(t.Context(), 2))

	g := c.newGate(t)
	job := c.launch(t, "alice", "dshell", "-master_memory", "512", "-container_memory", "1024", "-num_containers", "2",
		"-shell_command", g.command(), "-rolling_log_pattern", `\.bin$`)
	ours, _ := c.awaitHeld(t, job)
	var theirs string
	c.await(t, "Hadoop's node to hold the other container", func() bool {
		found, _ := filepath.Glob(filepath.Join(c.Setting("yarn.nodemanager.log-dirs"), job.app(), "*/held"))
		for _, file := range found {
			theirs = filepath.Base(filepath.Dir(file))
		}
		return theirs != ""
	})
	web := "http://" + c.SecondNodeSetting("yarn.nodemanager.webapp.address")
	c.awaitRolled(t, web, ours, "?user.name=alice")
	g.wantCopies(t, 1, c.launch(t, "alice", "logs", "-applicationId", job.app(), "-containerId", ours, "-log_files", "ALL").wait())
	g.open(t)
	job.wait()
	c.awaitLogs(t, job.app())

	g.wantCopies(t, 1, c.launch(t, "alice", "logs", "-applicationId", job.app(), "-containerId", ours).wait())
	both := c.launch(t, "alice", "logs", "-applicationId", job.app()).wait()
	wantPhrases(t, both, "Container: "+ours, "Container: "+theirs)
	ofHadoops := c.launch(t, "alice", "logs", "-applicationId", job.app(), "-containerId", theirs).wait()
	g.wantCopies(t, 1+max(strings.Count(ofHadoops, string(g.log)), 1), both) // Hadoop's node may roll a file more than once
	if status, body := c.page(t, "alice", web+"/node/containerlogs/"+ours+"/alice/"+gateLog+"?format=raw&start=0&user.name=alice"); status != http.StatusOK || body != string(g.log) {
		t.Errorf("the node's page has the status %d and %d bytes: %.200q", status, len(body), body)
	}
	c.wantHadoopsFileRead(t, theirs, g)
}

// wantHadoopsFileRead stands for a node that was Hadoop's when the application ran.
func (c *cluster) wantHadoopsFileRead(t *testing.T, container string, g *gate) {
	id, err := domain.ParseContainerID(container)
	must(t, err)
	port := c.Setting("yarn.nodemanager.address")
	reader := aggregator.New(nil, aggregator.Options{
		FileSystems: c.Settings(), Root: "/tmp/logs", Suffix: "logs-indexed", Format: aggregator.Indexed,
		Node: "localhost" + port[strings.LastIndex(port, ":"):], User: "alice",
	}, nil)
	found := false
	must(t, reader.ReadSaved(t.Context(), ports.SavedScope{User: "alice", Container: id}, func(string) error { return nil },
		func(_ ports.SavedLog, content io.Reader) error {
			text, err := io.ReadAll(content)
			found = found || string(text) == string(g.log)
			return err
		}))
	if !found {
		t.Error("Bobbin does not find the log in the file of Hadoop's node")
	}
}

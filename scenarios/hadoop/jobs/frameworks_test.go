//go:build frameworks

package jobs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
)

const (
	textFiles = 3
	words     = 2000
)

// docs/guides/frameworks.md tells operators what these jobs need.
func TestFrameworks(t *testing.T) {
	options := production()
	options.Registry = true
	options.Settings["yarn.nodemanager.aux-services"] += ",tez_shuffle"
	options.Settings["yarn.nodemanager.aux-services.tez_shuffle.class"] = "org.apache.tez.auxservices.ShuffleHandler"
	options.Settings["yarn.application.admin.client.class.yarn-service"] = serviceClient
	c := startCluster(t, options)
	c.putText(t)
	t.Run("MapReduce", c.runsMapReduce)
	t.Run("Streaming", c.runsStreaming)
	t.Run("DistCp", c.runsDistCp)
	t.Run("Spark", c.runsSpark)
	t.Run("Tez", c.runsTez("mapreduce_shuffle"))
	t.Run("Tez, through its own service", c.runsTez("tez_shuffle"))
	t.Run("Flink", c.runsFlink)
	t.Run("Services", c.runsService)
}

// installed returns the one path that matches a pattern, in the folder that a variable names.
func installed(t *testing.T, variable, pattern string) string {
	t.Helper()
	matches, _ := filepath.Glob(filepath.Join(os.Getenv(variable), pattern))
	if os.Getenv(variable) == "" || len(matches) != 1 {
		t.Fatalf("$%s has no %s; `.ci/task frameworks` installs it", variable, pattern)
	}
	return matches[0]
}

// framework starts a client of Alice's whose jars come before Hadoop's. The args begin with Java's own.
func (c *cluster) framework(t *testing.T, classPath string, env []string, args ...string) *client {
	t.Helper()
	cmd := c.Command(t.Context(), "alice", "-cp", append([]string{classPath + ":" + c.ClassPath()}, args...)...) // the last -cp wins
	cmd.Env = append(cmd.Env, env...)
	return launch(t, cmd)
}

// text has each word once.
func text() string {
	var text strings.Builder
	for i := range words {
		fmt.Fprintf(&text, "w%05d\n", i)
	}
	return text.String()
}

// putText fills Alice's folder "text".
func (c *cluster) putText(t *testing.T) {
	local := t.TempDir()
	for i := range textFiles {
		must(t, os.WriteFile(fmt.Sprint(local, "/", i), []byte(text()), 0o644))
	}
	c.launch(t, "alice", "fs", "-put", local, "text").wait()
}

// wantCounts requires the files of a pattern to hold the count of each word of the text, in any order.
func (c *cluster) wantCounts(t *testing.T, pattern string) {
	t.Helper()
	got := strings.Join(slices.Sorted(strings.Lines(c.launch(t, "alice", "fs", "-cat", pattern).wait())), "")
	if got != strings.ReplaceAll(text(), "\n", fmt.Sprintf("\t%d\n", textFiles)) {
		t.Errorf("the %d bytes of %s are not the counts of the words: %.100q", len(got), pattern, got)
	}
}

func (c *cluster) runsMapReduce(t *testing.T) {
	job := c.launch(t, "alice", "examples", "wordcount", "-Dmapreduce.job.reduces=2", "text", "mapreduce")
	c.showLogsOnFailure(t, job)
	c.finish(t, job)
	c.wantCounts(t, "mapreduce/part-*")
	wantContainers(t, c.launch(t, "alice", "logs", "-applicationId", job.app()).wait(), 1+textFiles+2)
	c.awaitFreePools(t)
}

// The mapper is found on the PATH, and the reducer is a script that comes with the job.
func (c *cluster) runsStreaming(t *testing.T) {
	jar, err := lab.Jar("hadoop-streaming")
	must(t, err)
	job := c.launch(t, "alice", "streaming", "-Dmapreduce.job.jar="+jar, "-files", "testdata/count.sh",
		"-input", "text", "-output", "streaming", "-mapper", "cat", "-reducer", "count.sh")
	c.showLogsOnFailure(t, job)
	c.finish(t, job)
	c.wantCounts(t, "streaming/part-*")
	wantPhrases(t, job.read(job.stderr), "reduced by alice=1\n")
	c.awaitFreePools(t)
}

// The URLs name the name service with a port, as many scripts do.
func (c *cluster) runsDistCp(t *testing.T) {
	const home = "hdfs://" + lab.NameService + ":8020/user/alice/"
	job := c.launch(t, "alice", "distcp", "-Dmapreduce.map.memory.mb=512", "-m", fmt.Sprint(textFiles), home+"text", home+"copy")
	c.showLogsOnFailure(t, job)
	c.finish(t, job)
	if got := c.launch(t, "alice", "fs", "-cat", "copy/*").wait(); got != strings.Repeat(text(), textFiles) {
		t.Errorf("the copy's %d bytes are not the text: %.100q", len(got), got)
	}
	c.awaitFreePools(t)
}

func (c *cluster) runsSpark(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(dir+"/greeting.txt", []byte("hello"), 0o644))
	must(t, exec.Command("tar", "-C", dir, "-czf", dir+"/data.tgz", "greeting.txt").Run())
	job := c.sparkSubmit(t, []string{"spark.scheduler.minRegisteredResourcesRatio=1"},
		"--num-executors", "2", "--archives", dir+"/data.tgz#data", "testdata/residues.py")
	c.finish(t, job)
	wantPhrases(t, c.launch(t, "alice", "logs", "-applicationId", job.app(), "-log_files", "stdout").wait(),
		"sums [(0, 1666683333), (1, 1666616667), (2, 1666650000)]\n", "executors say [('alice', 'hello')]\n")
	c.awaitFreePools(t)
}

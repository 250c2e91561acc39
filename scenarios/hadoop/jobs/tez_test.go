//go:build frameworks

package jobs

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"bobbin/scenarios/internal/lab"
)

// Tez is a public tarball in HDFS, as its guide has it.
func (c *cluster) runsTez(service string) func(*testing.T) {
	return func(t *testing.T) { c.runsTezThrough(t, service) }
}

func (c *cluster) runsTezThrough(t *testing.T, service string) {
	jars, tarball := filepath.Dir(installed(t, "LAB_TEZ", "tez-examples-*.jar")), t.TempDir()+"/tez.tar.gz"
	must(t, exec.Command("tar", "-C", jars, "-czf", tarball, ".").Run())
	c.launch(t, "", "fs", "-put", "-f", tarball, "/").wait()

	const javaOptions = "-XX:+UseSerialGC" // the lab's choice, with which Tez's default would clash
	args := []string{"org.apache.tez.examples.OrderedWordCount"}
	for _, setting := range []string{
		"tez.lib.uris=hdfs://" + lab.NameService + "/tez.tar.gz", "tez.use.cluster.hadoop-libs=true",
		"tez.cluster.additional.classpath.prefix=$HADOOP_MAPRED_HOME/share/hadoop/mapreduce/*",
		"tez.am.shuffle.auxiliary-service.id=" + service, "tez.am.dag.cleanup.on.completion=true",
		"tez.am.resource.memory.mb=640", "tez.task.resource.memory.mb=512", "tez.runtime.io.sort.mb=16",
		"tez.am.launch.cmd-opts=" + javaOptions, "tez.task.launch.cmd-opts=" + javaOptions,
		"tez.am.tez-ui.webservice.enable=false",  // it needs Jersey 1, and Hadoop 3.5 has 2
		"tez.runtime.optimize.local.fetch=false", // so that every output goes through a node
	} {
		args = append(args, "-D"+setting)
	}
	job := c.framework(t, jars+"/*", nil, append(args, "-counter", "-disableSplitGrouping", "text", service, "2")...)
	c.showLogsOnFailure(t, job)
	printed := c.finish(t, job) + job.read(job.stderr)
	c.wantCounts(t, service+"/part-*")
	wantPhrases(t, printed, "NUM_FAILED_SHUFFLE_INPUTS=0\n", "SHUFFLE_BYTES_DISK_DIRECT=0\n")
	if failures := regexp.MustCompile(`NUM_FAILED_TASKS=[1-9]\d*`).FindString(printed); failures != "" {
		t.Errorf("the job counts %s", failures)
	}
	c.awaitFreePools(t)
}

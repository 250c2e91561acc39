package jobs

import (
	"os"
	"os/exec"
	"testing"
)

func (c *cluster) runsSpark(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(dir+"/greeting.txt", []byte("hello"), 0o644))
	must(t, exec.Command("tar", "-C", dir, "-czf", dir+"/data.tgz", "greeting.txt").Run())
	submit, err := c.SparkSubmit(t.Context(), "alice", "--deploy-mode", "cluster", "--num-executors", "2", "--archives", dir+"/data.tgz#data",
		"--conf", "spark.scheduler.minRegisteredResourcesRatio=1", "testdata/residues.py")
	must(t, err)
	job := launch(t, submit)
	defer func() {
		if t.Failed() { // spark-submit says only that the driver failed
			t.Log(c.launch(t, "alice", "logs", "-applicationId", job.app(), "-size", "-6000", "-log_files", "stdout", "stderr").wait())
		}
	}()
	c.finish(t, job)
	wantPhrases(t, c.launch(t, "alice", "logs", "-applicationId", job.app(), "-log_files", "stdout").wait(),
		"sums [(0, 1666683333), (1, 1666616667), (2, 1666650000)]\n", "executors say [('alice', 'hello')]\n")
	c.awaitFreePools(t)
}

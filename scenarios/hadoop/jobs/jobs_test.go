package jobs

import (
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
)

func isLong() bool { return os.Getenv("BOBBIN_LONG") != "" }

// Hadoop takes long to start, so the jobs share one cluster, and run one at a time.
func TestJobs(t *testing.T) {
	c := startCluster(t, production())
	t.Run("pi, across a NameNode's fail-over", c.estimatesPiAcrossAFailOver)
	t.Run("wordcount, held before its reducer", c.countsWordsAcrossAKill)
	t.Run("terasort", c.sorts)
	t.Run("Spark, whose executors have gone, across a kill", c.shufflesWithoutExecutors)
	if isLong() {
		t.Run("rolling logs", c.rollsLogs)
		t.Run("logs wait for a dead HDFS", c.outwaitsHDFS)
		t.Run("a ResourceManager fails over", c.outlivesManager)
	}
	t.Run("a node drains itself", c.drains)
}

func (c *cluster) drains(t *testing.T) {
	drain := exec.Command(c.binary, append([]string{"drain", "--timeout=5m"}, c.nodes[0].args...)...)
	drain.Env = []string{"HADOOP_HOME=" + c.Dir(), "PATH=" + os.Getenv("PATH")}
	if output, err := drain.CombinedOutput(); err != nil || !strings.Contains(string(output), "is drained") {
		t.Errorf("%v: %s", err, output)
	}
}

// production shapes a lab like a real site, with Kerberos and a pair of each master.
func production() lab.Options {
	settings := map[string]string{
		"yarn.http.policy": "HTTPS_ONLY",
		"yarn.acl.enable":  "true",
		"yarn.admin.acl":   "yarn,hdfs",

		"yarn.resourcemanager.ha.id": "${env.LAB_MEMBER:-rm1}", // the web proxy reads the site files anew, and sees no flag

		"yarn.resourcemanager.application-https.policy":  "STRICT",
		"yarn.app.mapreduce.am.webapp.https.enabled":     "true",
		"yarn.app.mapreduce.am.webapp.https.client.auth": "true",

		"yarn.log-aggregation-enable":                                           "true",
		"yarn.nodemanager.log-aggregation.roll-monitoring-interval-seconds.min": "1",
		"yarn.nodemanager.recovery.enabled":                                     "true",

		// Room for two containers on each node, so that every job needs both.
		"yarn.nodemanager.resource.memory-mb": "1400",
	}
	maps.Copy(settings, lab.SmallJobs())
	return lab.Options{Kerberos: true, Protection: "privacy", SPNEGO: true, TLS: true, TwoNameNodes: true, TwoManagers: true, Settings: settings}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("want the words %q in:\n%s", phrase, text[max(len(text)-4000, 0):])
		}
	}
}

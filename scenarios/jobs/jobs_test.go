package jobs

import (
	"maps"
	"os"
	"os/user"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

func isLong() bool { return os.Getenv("BOBBIN_LONG") != "" }

// Hadoop takes long to start, so the jobs share one cluster, and run one at a time.
func TestJobs(t *testing.T) {
	probe.NeedRoot(t)
	for _, name := range submitters {
		if _, err := user.Lookup(name); err == nil {
			t.Skipf("this host has an account %q, so the test would prove nothing", name)
		}
	}
	c := startCluster(t)
	t.Run("pi", c.estimatesPi)
	t.Run("wordcount, held before its reducer", c.countsWordsAcrossAKill)
	t.Run("terasort", c.sorts)
	if isLong() {
		t.Run("Spark", c.runsSpark)
		t.Run("rolling logs", c.rollsLogs)
		t.Run("logs wait for a dead HDFS", c.outwaitsHDFS)
		t.Run("a ResourceManager fails over", c.survivesFailOver)
	}
}

func siteSettings() map[string]string {
	settings := map[string]string{
		"yarn.http.policy": "HTTPS_ONLY",
		"yarn.acl.enable":  "true",
		"yarn.admin.acl":   "yarn,hdfs",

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
	return settings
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

//go:build stores

package jobs

import (
	"errors"
	"flag"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

var moreSites = flag.String("sites", "", "a folder with more files like those in testdata/sites")

// A site's file has the lines KEY=VALUE that set its workers apart, with @ROOT@ for a folder of the test's.
func TestSites(t *testing.T) {
	probe.NeedRoot(t)
	var files []string
	for _, dir := range slices.DeleteFunc([]string{"testdata/sites", *moreSites}, func(dir string) bool { return dir == "" }) {
		found, _ := filepath.Glob(dir + "/*.settings")
		if len(found) == 0 {
			t.Fatalf("%s has no sites", dir)
		}
		files = append(files, found...)
	}
	s3 := lab.StartObjectStore(t).NewBucket(t, "data")
	buckets := map[string]lab.Bucket{"s3": s3, "s3a": s3, "gs": lab.StartGoogleBucket(t), "abfs": lab.StartAzureBucket(t)}

	plain := lab.Options{Settings: lab.SmallJobs()}
	plain.Settings["yarn.log-aggregation-enable"] = "true"
	for name, options := range map[string]lab.Options{"plain": plain, "Kerberized": production()} {
		t.Run(name, func(t *testing.T) {
			shared := startMasters(t, options)
			hdfs, err := shared.Superuser()
			must(t, err)
			defer hdfs.Close()
			must(t, errors.Join(hdfs.Mkdir("/app-logs", 0o777), hdfs.Chmod("/app-logs", 0o1777)))
			for _, file := range files {
				t.Run(filepath.Base(file), func(t *testing.T) {
					c := &cluster{Lab: shared.Lab, binary: shared.binary}
					settings := c.settingsOf(t, file, buckets)
					if options.Kerberos { // the submitters have no accounts to run as
						settings = append(settings, "yarn.nodemanager.linux-container-executor.secure-mode.use-pool-user=true")
					}
					c.runsAJobUnder(t, settings)
				})
			}
		})
	}
}

// settingsOf changes only where a site's bucket lies.
func (c *cluster) settingsOf(t *testing.T, file string, buckets map[string]lab.Bucket) (settings []string) {
	content, err := os.ReadFile(file)
	must(t, err)
	for line := range strings.Lines(strings.ReplaceAll(string(content), "@ROOT@", c.Dir())) {
		key, value, isSetting := strings.Cut(strings.TrimSpace(line), "=")
		if !isSetting || strings.HasPrefix(key, "#") {
			continue
		}
		if root, err := url.Parse(value); err == nil && strings.HasSuffix(key, ".remote-app-log-dir") && buckets[root.Scheme].URL != "" {
			_, authority, _ := strings.Cut(buckets[root.Scheme].URL, "://")
			value = root.Scheme + "://" + authority + root.Path
			for key, value := range buckets[root.Scheme].Settings {
				settings = append(settings, key+"="+value)
			}
		}
		settings = append(settings, key+"="+value)
	}
	return settings
}

func (c *cluster) runsAJobUnder(t *testing.T, settings []string) {
	c.addNode(t, lab.Bobbin, c.StartBobbin, settings...)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(c.Log(lab.Bobbin))
		}
	})
	check := exec.Command(c.binary, append([]string{"config", "check"}, c.nodes[0].args...)...)
	check.Env = []string{"HADOOP_HOME=" + c.Dir(), "PATH=" + os.Getenv("PATH")}
	if output, err := check.CombinedOutput(); err != nil {
		t.Fatalf("config check: %v\n%s", err, output)
	}
	must(t, c.AwaitNodes(t.Context(), 1))
	job := c.launch(t, "alice", "examples", "pi", "1", "10")
	wantPhrases(t, job.wait(), "Estimated value of Pi is 3.6")
	c.await(t, "the logs to be saved", func() bool { return c.report(t, job.app()).LogAggregationStatus == "SUCCEEDED" })
}

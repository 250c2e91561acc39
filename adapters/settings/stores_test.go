package settings

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"bobbin/adapters/settings/keys"
)

const aggregating = "yarn.log-aggregation-enable=true"

func TestAStoreThatOnlyTakesLogsGivesWorkersNoSecret(t *testing.T) {
	t.Setenv("AWS_SECRET_ACCESS_KEY", "hunter2")
	node, _ := served(t, aggregating, nm+"remote-app-log-dir=s3://logs/emr/", "fs.s3.impl=com.amazon.ws.emr.hadoop.fs.EmrFileSystem", "fs.s3a.secret.key=hunter2")
	same(t, "the aggregator's keys", []string{node.Aggregator.FileSystems["fs.s3a.secret.key"], node.Aggregator.FileSystems["env.AWS_SECRET_ACCESS_KEY"]}, []string{"hunter2", "hunter2"})
	if strings.Contains(fmt.Sprint(node.Host.FileSystems), "hunter2") {
		t.Errorf("workers get %v", node.Host.FileSystems)
	}
}

func TestTheSitesOwnPlacesAreOpenAndItsLogsAreClosed(t *testing.T) {
	const container = "wasbs://data@acme.blob.example"
	for _, c := range []struct {
		settings     []string
		open, closed string
	}{
		{[]string{"fs.defaultFS=" + container, nm + "remote-app-log-dir=/app-logs"}, container + "/", container + "/app-logs"},
		{
			[]string{"fs.defaultFS=gs://main", "yarn.log-aggregation.IFile.remote-app-log-dir=gs://temp/logs", "bobbin.localizer.closed-paths=gs://main/hr"},
			"gs://main/", "gs://main/hr gs://main/tmp/logs gs://temp/logs",
		},
		{[]string{
			"yarn.app.mapreduce.am.staging-dir=s3://a/staging", "mapreduce.application.framework.path=s3a://a/mr.tgz#mr", "bobbin.localizer.open-paths=gs://jars",
			"yarn.sharedcache.enabled=true", "yarn.sharedcache.root-dir=s3a://cache",
		}, "s3://a/staging s3a://a/mr.tgz s3a://cache gs://jars", ""},
		{[]string{"fs.defaultFS=viewfs://t", "fs.viewfs.mounttable.t.link./tmp=" + container + "/t"}, container + "/t", container + "/t/logs"},
	} {
		node, _ := served(t, c.settings...)
		same(t, "what is open", strings.Fields(node.Host.FileSystems[keys.OpenPaths.Name]), strings.Fields(c.open))
		same(t, "what is closed", strings.Fields(node.Host.FileSystems[keys.ClosedPaths.Name]), strings.Fields(c.closed))
	}
}

func TestBadSettingsOfStoresStopTheStart(t *testing.T) {
	for settings, phrase := range map[string]string{
		"bobbin.localizer.open-paths=/jars":                                                  "must list URLs in object stores",
		"bobbin.localizer.closed-paths=s3a://a/*/private":                                    "a * only in a bucket's name",
		"bobbin.localizer.open-paths=abfs://*":                                               "no * in the host",
		nm + "remote-app-log-dir=abfs://logs@acme.dfs.example":                               "set fs.azure.account.key.acme.dfs.example",
		nm + "remote-app-log-dir=s3a://logs fs.s3a.encryption.algorithm=CSE-KMS":             `the encryption "CSE-KMS"`,
		nm + "remote-app-log-dir=gs://logs fs.gs.auth.service.account.json.keyfile=/missing": "read Google's key file",
	} {
		if _, _, err := read(t, asRoot, append(strings.Fields(settings), aggregating)...).clustered(); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s gave %v, want %q", settings, err, phrase)
		}
	}
}

func TestAKeyScriptRunsAsTheNode(t *testing.T) {
	r := read(t, asRoot)
	node, _, _ := r.clustered()
	want := node.Host.Node.UID
	if os.Geteuid() != 0 {
		want = uint32(os.Geteuid())
	}
	if output, err := r.runKeyScript([]string{"id", "-u"}); err != nil || string(output) != fmt.Sprintln(want) {
		t.Errorf("got %q and %v, want the uid %d", output, err, want)
	}
}

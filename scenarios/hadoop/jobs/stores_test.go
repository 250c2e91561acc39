//go:build stores

package jobs

import (
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bobbin/adapters/sharedcache"
	"bobbin/domain"
	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

var connectors = filepath.Join(os.Getenv("LAB_STORES"), "connectors", "*")

// Hadoop's own connectors read what the node has written.
func TestObjectStores(t *testing.T) {
	probe.NeedRoot(t)
	const rootKey = "yarn.nodemanager.remote-app-log-dir"
	buckets := []lab.Bucket{lab.StartObjectStore(t).NewBucket(t, "data"), lab.StartGoogleBucket(t), lab.StartAzureBucket(t)}
	settings := lab.SmallJobs()
	settings["yarn.log-aggregation-enable"], settings[rootKey] = "true", "${env.LOG_ROOT:-/tmp/logs}" // "yarn logs" takes no -D
	for _, b := range buckets {
		maps.Copy(settings, b.Settings)
	}
	shared := &cluster{Lab: lab.ForTest(t, lab.Options{Settings: settings}, lab.NameNode, lab.DataNode, lab.ResourceManager, lab.SharedCacheManager)}
	var err error
	shared.binary, err = lab.BuildBobbin(shared.Dir())
	must(t, err)
	must(t, shared.MakeJobDirs(submitters...))
	for _, b := range buckets {
		scheme, _, _ := strings.Cut(b.URL, ":")
		t.Run(scheme, func(t *testing.T) {
			c, root := &cluster{Lab: shared.Lab, binary: shared.binary}, b.URL+"/logs"
			c.addNode(t, lab.Bobbin, c.StartBobbin, rootKey+"="+root, "bobbin.localizer.open-paths="+b.URL)
			must(t, c.AwaitNodes(t.Context(), 1))
			g := c.newGate(t)
			job := c.shell(t, g.command())
			container, _ := c.awaitHeld(t, job)
			g.open(t)
			job.wait()
			c.awaitLogs(t, job.app())

			page := "http://" + c.Setting("yarn.nodemanager.webapp.address") + "/node/containerlogs/" + container + "/alice/" + gateLog
			if status, body := c.page(t, "alice", page+"?format=raw&start=0&user.name=alice"); status != http.StatusOK || body != string(g.log) {
				t.Errorf("the node's page has the status %d and %d bytes: %.200q", status, len(body), body)
			}
			entry := c.wantSharedOnce(t, b)
			g.wantCopies(t, 1, c.withConnectors(t, root, "logs", "-applicationId", job.app()).wait())
			c.wantLocalized(t, b.URL+entry, b.URL)
		})
	}
}

// withConnectors starts a tool of Hadoop's.
func (c *cluster) withConnectors(t *testing.T, logRoot, tool string, args ...string) *client {
	t.Helper()
	cmd := c.Command(t.Context(), "alice", tool, args...)
	cmd.Args[slices.Index(cmd.Args, "-cp")+1] += ":" + connectors
	cmd.Env = append(cmd.Env, "LOG_ROOT="+logRoot, "AWS_EC2_METADATA_DISABLED=true")
	return launch(t, cmd)
}

// wantSharedOnce offers a file to the shared cache twice, and returns the path of its entry. Its content is the bucket's URL.
func (c *cluster) wantSharedOnce(t *testing.T, b lab.Bucket) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "content"))
	must(t, err)
	defer file.Close()
	_, err = io.WriteString(file, b.URL)
	must(t, err)
	uploader := sharedcache.New(sharedcache.Options{
		FileSystems: b.Settings, User: lab.NodeUser, Root: b.URL + "/cache", Levels: 1, Manager: c.Setting("yarn.sharedcache.uploader.server.address"),
	}, nil)
	var entry domain.Publication
	for _, present := range []bool{false, true} {
		if entry, err = uploader.Upload(t.Context(), file, "a.jar", 1<<10); err != nil || entry.Present != present {
			t.Fatalf("got %+v and %v, want present to be %v", entry, err, present)
		}
	}
	return "/cache/" + entry.Checksum[:1] + "/" + entry.Checksum + "/a.jar"
}

// wantLocalized has MapReduce's client ask for a file, with the URL and the modification time that its connector gives.
func (c *cluster) wantLocalized(t *testing.T, file, content string) {
	const classPath, masterOptions = "mapreduce.application.classpath", "yarn.app.mapreduce.am.command-opts"
	job := c.withConnectors(t, "", "examples", "pi", "-Dmapreduce.job.cache.files="+file+"#wanted", "-Dmapreduce.job.ubertask.enable=true",
		"-D"+classPath+"="+c.ClassPath()+":"+connectors,
		"-D"+masterOptions+"="+c.Setting(masterOptions)+" $(test $(cat wanted) = "+content+" || echo -NoSuchOption)", "1", "10")
	job.wait()
	c.awaitLogs(t, job.app())
}

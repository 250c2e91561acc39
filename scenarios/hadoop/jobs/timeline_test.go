//go:build frameworks

package jobs

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

const storage = "org.apache.hadoop.yarn.server.timelineservice.storage."

// Hadoop's writer of files stands in for HBase. The collectors have HTTPS and SPNEGO, from files that only root can read.
func TestTimelineService(t *testing.T) {
	options := production()
	maps.Copy(options.Settings, map[string]string{
		"yarn.timeline-service.enabled":                                "true",
		"yarn.timeline-service.version":                                "2.0f",
		"yarn.timeline-service.writer.class":                           storage + "NoOpTimelineWriterImpl", // for the ResourceManager
		"yarn.timeline-service.collector.bind-host":                    "localhost",
		"yarn.timeline-service.http-authentication.type":               "kerberos",
		"yarn.timeline-service.http-authentication.kerberos.principal": lab.Principal("HTTP"),
		"yarn.system-metrics-publisher.enabled":                        "true",
		"mapreduce.job.emit-timeline-data":                             "true",
	})
	c := startMasters(t, options)
	entities := probe.OpenDir(t, "/tmp")
	must(t, os.Chmod(entities, 0o777))
	settings := []string{
		"yarn.nodemanager.aux-services=mapreduce_shuffle,timeline_collector",
		"yarn.nodemanager.aux-services.timeline_collector.class=org.apache.hadoop.yarn.server.timelineservice.collector.PerNodeTimelineCollectorsAuxService",
		"yarn.nodemanager.container-monitor.interval-ms=500",
		"yarn.timeline-service.writer.class=" + storage + "FileSystemTimelineWriterImpl",
		"yarn.timeline-service.fs-writer.root-dir=file://" + entities,
		"yarn.timeline-service.http-authentication.kerberos.keytab=" + c.Keytab("HTTP"),
		"bobbin.services.java.opts=" + strings.Join(c.JVMFlags(), " "),
	}
	if os.Getenv("LAB_TIMELINE_WRITER") != "" { // older releases have it among their own jars
		script, err := os.OpenFile(c.ConfDir()+"/hadoop-env.sh", os.O_APPEND|os.O_WRONLY, 0)
		must(t, err)
		defer script.Close()
		_, err = script.WriteString("export YARN_USER_CLASSPATH=" + installed(t, "LAB_TIMELINE_WRITER", "*.jar") + "\n")
		must(t, err)
	}
	c.addNode(t, lab.Bobbin, c.StartBobbin, settings...)
	c.addNode(t, lab.SecondBobbin, c.StartSecondBobbin, settings...)
	must(t, c.AwaitNodes(t.Context(), len(c.nodes)))
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(c.Log(lab.Bobbin), c.Log(lab.SecondBobbin))
		}
	})

	job := c.launch(t, "alice", "examples", "pi", "-Dmapreduce.job.tags=TIMELINE_FLOW_NAME_TAG:nightly,TIMELINE_FLOW_RUN_ID_TAG:77", "3", "1000")
	c.showLogsOnFailure(t, job)
	wantPhrases(t, c.finish(t, job), "Estimated value of Pi is 3.14133333")
	logs := c.launch(t, "alice", "logs", "-applicationId", job.app()).wait()
	for _, complaint := range []string{"reached to max retry", "Failed to process Event", "Error putting entity"} {
		if strings.Contains(logs, complaint) {
			t.Errorf("the master has waited for its collector, or lost an event: %q", complaint)
		}
	}

	wantJavaOfTheLab(t, c)

	stored := func(kind string) (all []string) {
		files, _ := filepath.Glob(filepath.Join(entities, "entities/*/alice/nightly/1/77", job.app(), kind, "*.thist"))
		for _, file := range files {
			content, _ := os.ReadFile(file)
			all = append(all, string(content))
		}
		return all
	}
	wantPhrases(t, strings.Join(stored("MAPREDUCE_JOB"), ""), "JOB_SUBMITTED", "JOB_FINISHED")
	if tasks := stored("MAPREDUCE_TASK"); len(tasks) != 4 {
		t.Errorf("%d tasks are stored, want 4", len(tasks))
	}
	c.await(t, "the ends of all containers to be stored", func() bool {
		return strings.Count(strings.Join(stored("YARN_CONTAINER"), ""), `"YARN_CONTAINER_FINISHED"`) >= 5
	})
	for _, container := range stored("YARN_CONTAINER") { // of both nodes, so one has learnt the address by its heartbeat
		wantPhrases(t, container, "YARN_CONTAINER_CREATED", "YARN_NM_CONTAINER_LOCALIZATION_FINISHED", "YARN_CONTAINER_EXIT_STATUS")
	}
	wantPhrases(t, strings.Join(stored("YARN_CONTAINER"), ""), `"MEMORY"`, `"CPU"`)
	c.awaitFreePools(t)
}

// wantJavaOfTheLab shows that a run under an older Java has tried the services' host on it.
func wantJavaOfTheLab(t *testing.T, c *cluster) {
	t.Helper()
	hosts := probe.Processes(func(p probe.Process) bool {
		return int(p.Parent()) == c.PID(lab.Bobbin) && strings.Contains(p.Read("cmdline"), "bobbin.Host")
	})
	if len(hosts) != 1 || !strings.HasPrefix(hosts[0].Read("cmdline"), os.Getenv("JAVA_HOME")) {
		t.Fatalf("the services' hosts are %v, want one of $JAVA_HOME", hosts)
	}
	program, _, _ := strings.Cut(hosts[0].Read("cmdline"), "\x00")
	t.Log("the services run in", program)
}

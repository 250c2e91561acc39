//go:build manual

package manual

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

const hadoopsUnit = "hadoop-yarn-nodemanager"

// whoRuns runs a job, and returns its container's log and uid.
func (w *worker) whoRuns() (log string, uid int) {
	w.t.Helper()
	must(w.t, w.lab.AwaitNodes(w.t.Context(), 1))
	app := w.runJob("id -u")
	log = fmt.Sprintf("%s/%s/%s/stdout", logsDir, app, secondOf(app))
	uid, err := strconv.Atoi(strings.TrimSpace(w.shell("cat " + log)))
	must(w.t, err)
	return log, uid
}

func (w *worker) awaitDeletions() {
	w.await(`test -z "$(find /data /var/log/hadoop-yarn -name '*_DEL_*')"`)
}

func TestTheMigrationLeadsToBobbinAndBack(t *testing.T) {
	lists := probe.OpenDir(t, "/tmp")
	must(t, os.WriteFile(lists+"/exclude", nil, 0o644))
	l := newCluster(t, lab.Options{Settings: map[string]string{
		"yarn.resourcemanager.nodes.exclude-path": lists + "/exclude", "yarn.resourcemanager.decommissioning-nodes-watcher.poll-interval-secs": "1",
	}})
	r := newWorker(t, l, lists).open(t, "start/migration")
	r.env = append(r.env, "WORKER=localhost", "EXCLUDE="+lists+"/exclude")
	r.substitute("1900001000-1900001063", fmt.Sprint(r.FirstUID, "-", r.LastUID-1))
	r.set(nm+"recovery.enabled=true", nm+"recovery.dir=/var/lib/yarn/recovery", nm+"address=localhost:8041")
	r.write("/usr/lib/systemd/system/"+hadoopsUnit+".service", `[Service]
User=yarn
Environment=HADOOP_CONF_DIR=/etc/hadoop/conf HADOOP_COMMON_HOME=/opt/hadoop HADOOP_HDFS_HOME=/opt/hadoop HADOOP_YARN_HOME=/opt/hadoop
ExecStart=bash -c '. /etc/hadoop/conf/hadoop-env.sh; exec yarn nodemanager'
[Install]
WantedBy=multi-user.target
`)
	r.shell(fmt.Sprintf(`echo yarn:x:%d:%[1]d::/:/bin/false >> /etc/passwd; echo yarn:x:%[1]d: >> /etc/group
		install -d -o yarn -g yarn /data/?/yarn %s /var/lib/yarn/recovery
		systemctl daemon-reload; systemctl enable --now %s`, r.LastUID, logsDir, hadoopsUnit))
	onHadoop := func() string {
		log, uid := r.whoRuns()
		if uid != r.LastUID {
			t.Fatalf("on Hadoop's node the job ran as %d", uid)
		}
		return log
	}
	moveToBobbin := func(hadoopsLog string) {
		r.follow(r.again("Drain"))
		r.shell("rm -f /run/exports") // after a drain, the operator has a new shell
		r.follow(r.again("Switch"), "which the first start takes over")
		if _, uid := r.whoRuns(); uid < r.FirstUID || uid >= r.LastUID {
			t.Fatalf("on Bobbin the job ran as %d", uid)
		}
		r.shell("cat " + hadoopsLog)
		r.awaitDeletions()
	}

	log := onHadoop()
	r.follow("Prepare, while Hadoop's node runs")
	wantPhrases(t, r.shell("! bobbin doctor"+conf), "still runs on", "\n1 fault,")
	wantPhrases(t, r.shell("! bobbin serve"+conf), "still runs on")
	moveToBobbin(log)

	r.follow(r.again("Drain"))
	r.await("systemctl is-failed bobbin")
	if unit := r.shell("systemctl show bobbin -p NRestarts -p ExecMainStatus"); unit != "NRestarts=0\nExecMainStatus=3\n" {
		t.Errorf("of the decommissioned node, systemd says:\n%s", unit)
	}
	r.follow("Go back")
	if owned := r.shell(fmt.Sprintf("find /data /var/log/hadoop-yarn /var/lib/yarn -uid +%d -uid -%d", r.FirstUID-1, r.LastUID)); owned != "" {
		t.Errorf("pool uids still own:\n%s", owned)
	}
	log = onHadoop()
	r.awaitDeletions()
	moveToBobbin(log)
}

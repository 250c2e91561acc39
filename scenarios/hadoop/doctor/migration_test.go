//go:build migration

package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

const hadoopsUnit = "hadoop-yarn-nodemanager"

// operator follows docs/start/migration.md on a host that is both the worker and the ResourceManager's.
type operator struct {
	*namespace
	lab  *lab.Lab
	page string
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func (o *operator) write(name, content string) {
	must(o.t, os.WriteFile(filepath.Join(o.Dir, name), []byte(content), 0o755))
}

// java returns a command line for one of Hadoop's classes, on the worker's site files.
func (o *operator) java(class string) string {
	line := "'" + strings.Join(o.lab.Command(o.t.Context(), "", class).Args, "' '") + "'"
	return strings.Replace(line, o.lab.ConfDir()+":", "/etc/hadoop/conf:", 1)
}

// furnish installs Hadoop, for the account yarn, and Bobbin's package.
func (o *operator) furnish() {
	t, l := o.t, o.lab
	must(t, os.Mkdir(o.Dir+"/bin", 0o755))
	_, err := lab.BuildBobbin(o.Dir + "/bin")
	must(t, err)
	o.write("bin/yarn", "#!/bin/sh\n[ \"$1\" = rmadmin ] && shift && exec "+o.java("rmadmin")+` "$@"`)
	o.write("bin/nodemanager", "#!/bin/sh\nexport HADOOP_CONF_DIR=/etc/hadoop/conf; . $HADOOP_CONF_DIR/hadoop-env.sh; exec "+
		o.java("org.apache.hadoop.yarn.server.nodemanager.NodeManager"))
	o.write(hadoopsUnit+".service", "[Service]\nUser=yarn\nExecStart=nodemanager\n[Install]\nWantedBy=multi-user.target\n")
	for _, unit := range []string{"bobbin.service", "bobbin-containers.service"} {
		o.write(unit, read(t, "../../../cmd/bobbin/packaging/"+unit))
	}
	o.startSystemd()
	o.shell("cp bin/* /usr/local/bin; install -m 644 *.service " + units + "; systemctl daemon-reload")

	hadoops := slices.DeleteFunc(l.Env(), func(v string) bool { return !regexp.MustCompile(`^(JAVA|HADOOP\w*)_HOME=`).MatchString(v) })
	o.write("hadoop-env.sh", "export "+strings.Join(hadoops, " "))
	o.write("defaults", read(t, "../../../cmd/bobbin/packaging/default"))
	o.shell(fmt.Sprintf(`echo yarn:x:%d:%[1]d::/:/bin/false >> /etc/passwd; echo yarn:x:%[1]d: >> /etc/group
		mkdir -p /etc/hadoop node; chown yarn: node
		cp -rT %[2]s /etc/hadoop/conf; cp hadoop-env.sh /etc/hadoop/conf; cp defaults /etc/default/bobbin
		sed -i 's#%[3]s/node/#%[4]s/node/#' /etc/hadoop/conf/yarn-site.xml`, o.LastUID, l.ConfDir(), l.Dir(), o.Dir))
	// The lab's own pool goes, so that the page's is the only one.
	o.shell(`sed -i 's/use-pool-user/&-unused/; s/bobbin.pool.uid-range/&-unused/; s/<name>\(.*-unused\)/<name>lab.\1/' /etc/hadoop/conf/yarn-site.xml`)
}

var codeBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")

// follow carries out a section's blocks, in one shell's environment.
func (o *operator) follow(heading string) (output string) {
	o.t.Helper()
	_, section, _ := strings.Cut(o.page, "\n## "+heading)
	section, _, _ = strings.Cut(section, "\n## ")
	blocks := codeBlock.FindAllStringSubmatch(section, -1)
	if len(blocks) == 0 {
		o.t.Fatalf("the page has no blocks under %q", heading)
	}
	for _, block := range blocks {
		if block[1] == "xml" {
			o.write("addition", block[2]+"</configuration>\n")
			o.shell("sed -i '/<.configuration>/d' /etc/hadoop/conf/yarn-site.xml; cat addition >> /etc/hadoop/conf/yarn-site.xml")
		} else {
			output += o.shell("set -o pipefail; touch exports; . ./exports\n" + block[2] + "export -p > exports")
		}
	}
	return output
}

// runJob returns its container's log, which has the uid that it ran as.
func (o *operator) runJob() (log string, uid int) {
	t := o.t
	t.Helper()
	must(t, o.lab.AwaitNodes(t.Context(), 1))
	output, err := o.lab.Command(t.Context(), "alice", "dshell", "-shell_command", "id -u", "-master_memory", "512", "-container_memory", "64", "-timeout", "180000").CombinedOutput()
	if err != nil {
		t.Fatalf("DistributedShell: %v\n%s", err, output)
	}
	logs, _ := filepath.Glob(o.Dir + "/node/logs/application_*[0-9]/container_*/stdout")
	log = slices.Max(logs)
	uid, err = strconv.Atoi(strings.TrimSpace(read(t, log)))
	must(t, err)
	return log, uid
}

func (o *operator) awaitDeletions() {
	probe.Await(o.t, "what was set aside to be deleted", func() bool {
		left, _ := filepath.Glob(o.Dir + "/node/*/*_DEL_*")
		return len(left) == 0
	})
}

func TestTheMigrationPageLeadsToBobbinAndBack(t *testing.T) {
	probe.NeedRoot(t)
	exclude := filepath.Join(probe.OpenDir(t, "/tmp"), "exclude")
	must(t, os.WriteFile(exclude, nil, 0o644))
	l := lab.ForTest(t, lab.Options{LogLevel: "WARN", Settings: map[string]string{
		"yarn.resourcemanager.nodes.exclude-path": exclude, "yarn.resourcemanager.decommissioning-nodes-watcher.poll-interval-secs": "1",
		nm + "recovery.enabled": "true", nm + "recovery.dir": "${yarn.nodemanager.local-dirs}/../recovery",
	}}, lab.NameNode, lab.DataNode, lab.ResourceManager)
	must(t, l.MakeHome("alice"))
	o := &operator{namespace: newNamespace(t, nil), lab: l, page: read(t, "../../../docs/start/migration.md")}
	o.env = []string{"PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "WORKER=localhost", "EXCLUDE=" + exclude}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(o.shell("tail -n 40 *.log"))
		}
	})
	o.furnish()
	onHadoop := func() string {
		log, uid := o.runJob()
		if uid != o.LastUID {
			t.Fatalf("on Hadoop's node the job ran as %d", uid)
		}
		return log
	}
	moveToBobbin := func(hadoopsLog string) {
		o.follow("Drain")
		if output := o.follow("Switch"); !strings.Contains(output, "which the first start takes over") {
			t.Errorf("doctor has not seen Hadoop's directories:\n%s", output)
		}
		if _, uid := o.runJob(); uid < 1900001000 || uid > 1900001063 {
			t.Fatalf("on Bobbin the job ran as %d", uid)
		}
		read(t, hadoopsLog)
		o.awaitDeletions()
	}

	o.shell("systemctl enable --now " + hadoopsUnit)
	log := onHadoop()
	o.follow("Prepare")
	for _, command := range []string{"doctor", "serve"} {
		output := o.shell(". ./exports; ! bobbin " + command)
		if !strings.Contains(output, "still runs on") || command == "doctor" && !strings.Contains(output, "\n1 fault,") {
			t.Fatalf("beside Hadoop's node, %s says:\n%s", command, output)
		}
	}
	moveToBobbin(log)

	o.follow("Drain")
	probe.Await(t, "systemd to leave the node stopped", func() bool { return o.command("systemctl", "is-failed", "bobbin").Run() == nil })
	if unit := o.shell("systemctl show bobbin -p NRestarts -p ExecMainStatus"); unit != "NRestarts=0\nExecMainStatus=3\n" {
		t.Errorf("of the decommissioned node, systemd says:\n%s", unit)
	}
	o.follow("Go back")
	if leases := o.shell("find node -uid +1900000999 -uid -1900001064"); leases != "" {
		t.Errorf("pool uids still own:\n%s", leases)
	}
	log = onHadoop()
	o.awaitDeletions()

	moveToBobbin(log)
	o.follow("Drain")
	o.shell("systemctl disable --now bobbin")
}

//go:build manual

package manual

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
)

const (
	nm      = "yarn.nodemanager."
	conf    = " --conf /etc/hadoop/conf"
	logsDir = "/var/log/hadoop-yarn/containers"
)

// worker has Hadoop in /opt/hadoop, its site files in /etc/hadoop/conf, two disks, and Bobbin's deb.
type worker struct {
	*machine
	lab *lab.Lab
}

func newCluster(t *testing.T, options lab.Options, more ...lab.Daemon) *lab.Lab {
	t.Helper()
	settings := lab.SmallJobs()
	maps.Copy(settings, options.Settings)
	options.Settings, options.LogLevel = settings, "INFO"
	l := lab.ForTest(t, options, append(more, lab.NameNode, lab.DataNode, lab.ResourceManager)...)
	must(t, l.MakeJobDirs("alice"))
	return l
}

func newWorker(t *testing.T, l *lab.Lab, shared ...string) *worker {
	t.Helper()
	w := &worker{newMachine(t, append(shared, l.Dir())...), l}
	java := l.Command(t.Context(), "alice", "CLASS")
	must(t, java.Err)
	words := java.Args[:len(java.Args)-1]
	for i, word := range words {
		words[i] = quote(strings.Replace(word, l.ConfDir()+":", "/etc/hadoop/conf:", 1))
	}
	w.write("/etc/hadoop/java", "java=("+strings.Join(words, " ")+")\n")
	for _, name := range []string{"yarn", "hadoop", "hdfs"} {
		w.write("/usr/local/bin/"+name, read(t, "testdata/launcher.sh"))
	}
	// Root's shell acts as alice. It has no HADOOP_CONF_DIR, so a page must say where the site files are.
	w.env = append(w.env, "HADOOP_HOME=/opt/hadoop")
	for _, variable := range java.Env {
		if regexp.MustCompile(`^(JAVA_HOME|HADOOP_USER_NAME|KRB5\w+)=`).MatchString(variable) {
			w.env = append(w.env, variable)
		}
	}
	// Of the lab's settings, those go that a site would not have.
	w.shell(fmt.Sprintf(`mkdir -p /opt/hadoop; ln -s %s/share /opt/hadoop; cp -rT %s /etc/hadoop/conf; cd /etc/hadoop/conf
		echo "export JAVA_HOME=$JAVA_HOME" >> hadoop-env.sh
		perl -0pi -e 's#<property>\s*<name>(bobbin.pool.uid-range|[\w.-]*use-pool-user|yarn.nodemanager.(webapp.(https.)?)?address)<.*?</property>##gs' yarn-site.xml
		for disk in /data/1 /data/2; do mkdir -p $disk; mount -t tmpfs -o mode=755,size=2g none $disk; mkdir $disk/yarn; done`, l.Dir(), l.ConfDir()))
	w.set(nm+"local-dirs=/data/1/yarn,/data/2/yarn", nm+"log-dirs="+logsDir, nm+"resource.memory-mb=6144")
	w.shell("cp " + top + "/bin/manual/1.0.0/*.deb .; apt-get install ./bobbin_*_amd64.deb; rm *.deb")
	return w
}

// install follows the page to a node that has joined, and whose uids are the plot's.
func (w *worker) install() *reader {
	w.t.Helper()
	r := &reader{worker: w, unread: blocksOf(read(w.t, top+"/docs/start/install.md"))}
	w.set("bobbin.pool.uid-range=" + w.UIDRange())
	r.follow("The service", "0 faults")
	w.awaitJoined()
	return r
}

func (w *worker) awaitJoined() {
	w.t.Helper()
	w.await("bobbin status --json" + conf + ` | grep '"joined"'`)
}

// restart requires a worker without a fault.
func (w *worker) restart() {
	w.t.Helper()
	w.shell("bobbin doctor" + conf + "; systemctl restart bobbin")
	w.awaitJoined()
}

var appID = regexp.MustCompile(`application_\d+_\d+`)

// job is the script of the manual's first job, with another command.
func (w *worker) job(command string) string {
	blocks := blocksOf(read(w.t, top+"/docs/start/install.md"))
	first := blocks[slices.IndexFunc(blocks, func(b block) bool { return b.heading == "A first job" })]
	return strings.Replace(first.text, "-shell_command id", "-shell_command "+quote("("+command+")"), 1)
}

// runJob returns the application's id.
func (w *worker) runJob(command string) string {
	w.t.Helper()
	return appID.FindString(w.shell(w.job(command)))
}

// holdJob returns once a job's second container runs. That goes on until the job is released, which must then succeed.
func (w *worker) holdJob() (app string, release func()) {
	w.t.Helper()
	w.shell("rm -f /opt/go")
	var output strings.Builder
	client := w.command(w.job("echo held; until test -e /opt/go; do sleep 0.1; done"))
	client.Stdout, client.Stderr = &output, &output
	must(w.t, client.Start())
	held := "grep -l '^held' " + logsDir + "/*/*_000002/stdout"
	w.await(held)
	return appID.FindString(w.shell(held)), func() {
		w.t.Helper()
		w.shell(held + " | xargs truncate -s 0; touch /opt/go")
		if err := client.Wait(); err != nil {
			w.t.Errorf("the job: %v\n%s", err, &output)
		}
	}
}

// secondOf returns the id of an application's first container after its master.
func secondOf(app string) string {
	return strings.Replace(app, "application", "container", 1) + "_01_000002"
}

// outputOf returns what that container has printed.
func (w *worker) outputOf(app string) string {
	w.t.Helper()
	return w.shell("bobbin logs " + secondOf(app) + " stdout" + conf)
}

package kerberos

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

// node is "bobbin serve" with pool users, and a keytab that is root's.
type node struct {
	*cluster
	t        *testing.T
	plot     *probe.Plot
	args     []string
	logStart int
}

func (c *cluster) newNode(t *testing.T, settings ...string) *node {
	t.Helper()
	n := &node{cluster: c, t: t, plot: probe.NewPlot(t), logStart: len(c.Log(lab.Bobbin))}
	n.args = n.plot.Flags()
	for _, setting := range append([]string{
		"hadoop.tmp.dir=" + n.plot.Dir,
		"yarn.nodemanager.local-dirs=" + n.plot.Dir + "/local", "yarn.nodemanager.log-dirs=" + n.plot.Dir + "/logs",
		"bobbin.log.level=debug", "hadoop.http.authentication.type=simple",
	}, settings...) {
		n.args = append(n.args, "-D", setting)
	}
	return n
}

func (c *cluster) startNode(t *testing.T, settings ...string) *node {
	t.Helper()
	n := c.newNode(t, settings...)
	must(t, c.StartBobbin(c.binary, n.args...))
	t.Cleanup(func() {
		n.wantNoSecrets()
		if err := c.Stop(lab.Bobbin); err != nil || t.Failed() {
			t.Errorf("the node stopped with %v, and its log ends:\n%s", err, n.log()[max(len(n.log())-8000, 0):])
		}
		must(t, c.AwaitNodes(context.WithoutCancel(t.Context()), 0))
	})
	n.await("the node to register", func() bool { return n.admissions() > 0 })
	return n
}

func (n *node) log() string { return n.Log(lab.Bobbin)[n.logStart:] }

func (n *node) admissions() int { return strings.Count(n.log(), `msg="node admit"`) }

func (n *node) await(what string, condition func() bool) {
	n.t.Helper()
	n.Await(n.t, what, condition)
}

// wantNoSecrets looks in the log, the recording and the command lines of Bobbin's processes.
func (n *node) wantNoSecrets() {
	t, secrets := n.t, n.secrets(n.t)
	warden := n.PID(lab.Bobbin)
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", warden))
	files := []string{fmt.Sprintf("/proc/%d/cmdline", warden)}
	for child := range strings.FieldsSeq(concatenate(threads)) {
		files = append(files, "/proc/"+child+"/cmdline", "/proc/"+child+"/environ")
	}
	recordings, _ := filepath.Glob(n.plot.Dir + "/yarn-nm-recovery/bobbin/node/recording*")
	wantNoSecret(t, "the log", n.log(), secrets)
	wantNoSecret(t, "the recording", concatenate(recordings), secrets)
	wantNoSecret(t, "a command line", concatenate(files), secrets)
}

// concatenate passes over the files that have gone.
func concatenate(files []string) string {
	var all []byte
	for _, file := range files {
		content, _ := os.ReadFile(file)
		all = append(all, content...)
	}
	return string(all)
}

// job is an application whose one container prints its resources, and then lingers.
type job struct {
	*node
	user, id string
}

// submit takes "LINK VISIBILITY URL" for each resource.
func (n *node) submit(user string, tokens tokenFile, resources ...string) job {
	n.t.Helper()
	command := fmt.Sprintf("{ cat r[0-9]; cat %s 2>/dev/null; echo ' and' `whoami`; } > <LOG_DIR>/out; exec sleep 3600", n.Keytab(lab.NodeService))
	return job{node: n, user: user, id: n.do(n.t, user, append([]string{"submit", tokens.encoded, command}, resources...)...)}
}

func (j job) wantOutput(want string) {
	j.t.Helper()
	var got string
	j.await("the container's output", func() bool {
		files, _ := filepath.Glob(j.plot.Dir + "/logs/" + j.id + "/*/out")
		got = concatenate(files)
		return strings.HasSuffix(got, "\n")
	})
	if want += " and " + j.user + "\n"; got != want {
		j.t.Errorf("the container printed %q, want %q", got, want)
	}
}

func (j job) kill() { j.do(j.t, j.user, "kill", j.id) }

func (c *cluster) servesAtEveryLevel(t *testing.T) {
	for _, level := range levels {
		t.Run(level, func(t *testing.T) {
			n := c.startNode(t, "hadoop.rpc.protection="+level, "dfs.data.transfer.protection="+level)
			j := n.submit("alice", c.tokens(t, "alice", service, "webhdfs://lab"),
				"r1 APPLICATION "+service+ownFile, "r2 PRIVATE webhdfs://lab"+ownFile, "r3 PUBLIC "+service+publicFile, "r4 PUBLIC swebhdfs://lab"+publicFile)
			j.wantOutput(ownText + ownText + publicText + publicText)
			n.wantNoSecrets() // while the workers are there
			j.kill()
		})
	}
}

func (c *cluster) refusesToStart(t *testing.T) {
	open, err := os.ReadFile(c.Keytab(lab.NodeService))
	must(t, err)
	exposed := filepath.Join(c.Dir(), "exposed.keytab")
	must(t, os.WriteFile(exposed, open, 0o644))
	must(t, os.Chmod(exposed, 0o644))
	must(t, os.Remove(rekey(t, c.Lab, "zookeeper", "")))
	for want, settings := range map[string][]string{
		"containers could read it":         {"yarn.nodemanager.keytab=" + exposed},
		"only for [alice@LAB.TEST]":        {"yarn.nodemanager.keytab=" + c.Keytab("alice")},
		"stale key":                        {"yarn.nodemanager.keytab=" + c.Keytab("zookeeper"), "yarn.nodemanager.principal=zookeeper/_HOST"},
		"no auth_to_local rule applies to": {"hadoop.security.auth_to_local=RULE:[1:$1]"},
	} {
		serve := exec.CommandContext(t.Context(), c.binary, append([]string{"serve"}, c.newNode(t, settings...).args...)...)
		serve.Env = c.Env()
		if output, err := serve.CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
			t.Errorf("%q ended with %v, want the words %q in:\n%s", settings, err, want, output)
		}
	}
}

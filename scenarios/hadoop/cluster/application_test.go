package cluster

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// application has the test as its ApplicationMaster.
type application struct {
	node      *node
	t         *testing.T
	id        string
	allocated int
	over      bool
	gpus      int // for each container that it asks for
}

func (n *node) submit(user string) *application {
	n.t.Helper()
	a := &application{node: n, t: n.t}
	n.client.do(n.t, call{Method: "submit", User: user}, &a.id)
	n.t.Cleanup(a.finish)
	return a
}

func (a *application) do(request call, value any) {
	a.t.Helper()
	request.App = a.id
	a.node.client.do(a.t, request, value)
}

func (a *application) finish() {
	a.t.Helper()
	if !a.over {
		a.over = true
		a.do(call{Method: "finish"}, nil)
	}
}

type container struct {
	*application
	id string
}

func (a *application) allocate() container {
	a.t.Helper()
	a.do(call{Method: "ask", GPUs: a.gpus}, nil)
	var all []string
	a.node.await("a container", func() bool {
		a.do(call{Method: "allocated"}, &all)
		return len(all) > a.allocated
	})
	a.allocated++
	return container{application: a, id: all[a.allocated-1]}
}

func (a *application) start(l launch) container {
	a.t.Helper()
	c := a.allocate()
	a.do(call{Method: "start", Container: c.id, Launch: &l}, nil)
	return c
}

// script runs shell code as it is written, with its output in the logs "stdout" and "stderr".
func script(code string, resources ...resource) launch {
	// The command passes through bash twice, the first time inside double quotes.
	escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(code)
	return launch{Command: "exec > <LOG_DIR>/stdout 2> <LOG_DIR>/stderr; " + escaped, Resources: resources}
}

// pause is shell code that prints "paused", and waits for [container.resume].
const pause = `echo paused; until [ -e <LOG_DIR>/resume ]; do sleep 0.05 & wait $!; done; `

// startPaused returns once the code has reached its pause.
func (a *application) startPaused(code string, resources ...resource) container {
	a.t.Helper()
	c := a.start(script(code, resources...))
	c.awaitOutput("paused\n")
	return c
}

func (c container) resume() {
	c.t.Helper()
	must(c.t, os.WriteFile(c.logPath("resume"), nil, 0o644))
}

func (c container) logPath(name string) string {
	return filepath.Join(c.node.path("logs"), c.application.id, c.id, name)
}

func (c container) output() string {
	content, _ := os.ReadFile(c.logPath("stdout")) // there is none before the launch
	return string(content)
}

func (c container) awaitOutput(text string) {
	c.t.Helper()
	c.node.await("the output "+text, func() bool {
		ended := c.completion()
		found := strings.Contains(c.output(), text)
		if ended != nil && !found {
			c.t.Fatalf("%s ended before it printed %q: %+v", c.id, text, *ended)
		}
		return found
	})
}

// completion returns what the ResourceManager has told the application, if anything.
func (c container) completion() (ended *status) {
	c.t.Helper()
	c.do(call{Method: "completion", Container: c.id}, &ended)
	return ended
}

// wantExit waits for the ResourceManager's word, and looks for each phrase in the diagnostics.
func (c container) wantExit(exit int, phrases ...string) {
	c.t.Helper()
	var ended *status
	c.node.await(c.id+" to complete", func() bool {
		ended = c.completion()
		return ended != nil
	})
	if ended.Exit != exit {
		c.t.Errorf("%s ended with %+v, want the status %d", c.id, *ended, exit)
	}
	wantPhrases(c.t, ended.Diagnostics, phrases...)
}

func (c container) wantOutput(want string) {
	c.t.Helper()
	if got := c.output(); got != want {
		c.t.Errorf("%s printed %q, want %q", c.id, got, want)
	}
}

// status asks the node.
func (c container) status() (s status) {
	c.t.Helper()
	c.do(call{Method: "status", Container: c.id}, &s)
	return s
}

func (c container) wantRunning() {
	c.t.Helper()
	if got := c.status(); got.State != "RUNNING" || got.Exit != -1000 {
		c.t.Errorf("the node says that %s is %+v, want RUNNING with no exit status", c.id, got)
	}
}

// refusal returns what a call about the container throws.
func (c container) refusal(request call) string {
	c.t.Helper()
	request.App, request.Container = c.application.id, c.id
	return c.node.client.try(c.t, request, nil)
}

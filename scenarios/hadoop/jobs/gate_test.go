package jobs

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bobbin/scenarios/internal/probe"
)

// gate holds a container up until the test opens it. It first leaves a known log, another in a subdirectory, and a link among the logs.
type gate struct {
	dir string
	log []byte
}

const gateLog = "données 𝄞.bin"

func (c *cluster) newGate(t *testing.T) *gate {
	t.Helper()
	g := &gate{dir: probe.OpenDir(t, c.Dir()), log: make([]byte, 700_001)}
	_, _ = rand.Read(g.log)
	must(t, os.WriteFile(g.dir+"/log", g.log, 0o644))
	must(t, os.WriteFile(g.dir+"/gate.sh", []byte(`cd "$(dirname "$0")"
cp log "$1/`+gateLog+`"
ln -s /etc/passwd "$1/planted"
mkdir -p "$1/sub"
echo beneath >"$1/sub/nested"
touch "$1/held"
until [ -e open ]; do sleep 0.1; done
`), 0o644))
	return g
}

func (g *gate) command() string { return "sh " + g.dir + "/gate.sh <LOG_DIR>" }

func (g *gate) open(t *testing.T) { must(t, os.WriteFile(g.dir+"/open", nil, 0o644)) }

// awaitHeld returns the container that has reached a gate.
func (c *cluster) awaitHeld(t *testing.T, job *client) (container string, on *node) {
	t.Helper()
	c.await(t, "a container to reach the gate", func() bool {
		job.wantRunning()
		for _, on = range c.nodes {
			if found, _ := filepath.Glob(on.plot.Dir + "/logs/" + job.app() + "/*/held"); job.app() != "" && len(found) > 0 {
				container = filepath.Base(filepath.Dir(found[0]))
				return true
			}
		}
		return false
	})
	return container, on
}

// wantLog requires the output of "yarn logs" to hold the gate's log once, byte for byte.
func (g *gate) wantLog(t *testing.T, printed string) {
	t.Helper()
	g.wantCopies(t, 1, printed)
	wantPhrases(t, printed, "LogContents:\nbeneath\n\nEnd of LogType:sub/nested")
	if strings.Contains(printed, "LogType:planted") {
		t.Error("a link was followed")
	}
}

func (g *gate) wantCopies(t *testing.T, want int, printed string) {
	t.Helper()
	if count := strings.Count(printed, "LogLength:700001\nLogContents:\n"+string(g.log)+"\nEnd of LogType:"+gateLog); count != want {
		t.Errorf("the log is there %d times, in %d bytes that begin %.300q", count, len(printed), printed)
	}
}

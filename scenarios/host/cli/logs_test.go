package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// The first container of two applications waits for a file, beside one that has failed.
const twoUsers = `applications:
- user: alice
  containers: 2
  env: {API_TOKEN: a-long-secret-value}
  command: |
    case $CONTAINER_ID in *2) printf 'it used %s\nno \033[2Jtable\n' $API_TOKEN > ${LOG_DIRS%%,*}/stderr; exit 3; esac
    head -c 3000000 /dev/zero > ballast; printf 'one\ntwo\033[2J\n' > ${LOG_DIRS%%,*}/app.log
    echo up >&2; until [ -e go ]; do sleep 0.05; done; printf last >> ${LOG_DIRS%%,*}/app.log
- user: bob
  command: echo up >&2; until [ -e go ]; do sleep 0.05; done
`

func TestAnOperatorListsAndFollowsContainersByShortIds(t *testing.T) {
	withAndWithoutRoot(t, func(t *testing.T, h *host) {
		run := h.startRun("--state", "state", "-f", h.write("work.yaml", twoUsers, 0o644))
		say := func(args ...string) result { return h.bobbin(append(args, "--state", "state")...) }
		run.awaitStderr("[alice/1] up")
		run.awaitStderr("[bob/1] up")
		run.await("a failure", func() bool { return strings.Contains(say("ps", "--outcome", "failed").stdout, "alice") })

		var listed struct {
			Containers []struct {
				ID   string
				PIDs []int
			}
		}
		if !h.ask(&listed, "ps", "--user", "alice") || len(listed.Containers) != 1 || len(listed.Containers[0].PIDs) == 0 {
			t.Fatalf("alice has %+v", listed)
		}
		id, pid := listed.Containers[0].ID, listed.Containers[0].PIDs[0]
		if words, _ := os.ReadFile(fmt.Sprint("/proc/", pid, "/cmdline")); !strings.Contains(string(words), "ballast") {
			t.Errorf("the first pid of %s runs %q", id, words)
		}
		say("ps").matching(`CONTAINER +USER +STATE +FOR +CORES +MEMORY +DISK +PIDS`, id+` +alice +running +\d+s +[\d.]+ +[\d.]+ MiB +(2\.9|3\.0) MiB +\d+`, `_0002_01_000001 +bob +running`)
		say("ps", "1_1_1").matching(`PID +PARENT +CPU TIME +MEMORY +COMMAND`, `\d+ +\d+ +[\d.]+s +[\d.]+ .iB +.*until`)
		say("ps", "--all").matching(id, `_000002 +alice +failed +3 .* exit code 3. Its error output says: no \\x1b\[2Jtable`)
		say("explain", "1_1_2").matching(`Outcome: +failed`, `ERROR OUTPUT\n.*\n *it used <masked>`, `API_TOKEN=<masked>`, `COMMAND\n.*case`)
		say("ps", "--outcome", "lost").want(2, "").saying("succeeded, failed, killed or refused")

		say("logs", "1").want(1, "").saying("1 could mean any of these", id+"  alice  running", "_0002_01_000001  bob  running")
		say("explain", "1_1_9").want(1, "").saying("neither holds nor remembers 1_1_9", id)
		h.bobbin("__complete", "logs", "--state", "state", "cont").matching(id+"\trunning\n", "_000002\tfailed\n")
		h.bobbin("__complete", "explain", "--state", "state", "app").matching(`application_\d+_0002\tactive`)
		h.bobbin("__complete", "logs", "--state", "state", id, "").matching("app.log\n")

		say("logs", "1_1_1", "app.log").want(0, "one\ntwo\x1b[2J\n")
		say("logs", "1_1_1", "app.log", "--tail", "1").want(0, "two\x1b[2J\n")
		say("logs", "1_1_1").matching("==> app.log <==\none")
		say("logs", "1_1_1", "../../x").want(1, "").saying("has no log", "app.log")
		say("logs", "--list", "1_1_1").matching(`app.log +12 B +on the node`, "launch_container.sh", "directory.info")
		shown := h.startOnTerminal(h.command(binary, "logs", "--state", "state", id, "app.log"))
		shown.awaitShown(`two\x1b[2J`)
		shown.wait().wantStatus(0)

		follower := h.start(h.command(binary, "logs", "-f", "--state", "state", id, "app.log"))
		follower.awaitOutput("two")
		log := h.glob("state/logs/*/" + id + "/app.log")[0]
		rotate(t, log, "three\n", "four, in the new file\n")
		follower.awaitOutput("four")
		for _, dir := range h.glob("state/local/usercache/*/appcache/*/container_*_000001") {
			must(t, os.WriteFile(dir+"/go", nil, 0o644))
		}
		follower.wait().want(0, "one\ntwo\x1b[2J\nthree\nfour, in the new file\nlast").saying("app.log has been replaced")
		run.wait().wantStatus(1)
	})
}

// rotate writes a log's last words, and puts a new file in its place.
func rotate(t *testing.T, log, last, first string) {
	t.Helper()
	old, err := os.OpenFile(log, os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	defer old.Close()
	_, err = old.WriteString(last)
	must(t, err)
	next := filepath.Join(filepath.Dir(log), "next")
	must(t, os.WriteFile(next, []byte(first), 0o644))
	info, err := old.Stat()
	must(t, err)
	must(t, os.Chown(next, int(info.Sys().(*syscall.Stat_t).Uid), -1))
	must(t, os.Rename(next, log))
}

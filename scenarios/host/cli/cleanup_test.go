package cli

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"bobbin/scenarios/internal/probe"
)

// litter is shell code that leaves a daemon, and files that are hard to remove.
const litter = `setsid sh -c 'trap "" TERM; : > daemon; exec sleep 600' &
mkdir -p locked/in && : > locked/in/file && chmod 0 locked/in locked && ln -s / root
until [ -e daemon ]; do sleep 0.05; done; `

func TestNothingOutlivesTheCommand(t *testing.T) {
	withAndWithoutRoot(t, func(_ *testing.T, h *host) {
		h.run("--", "sh", "-c", litter+"echo done").want(0, "done\n")
	})
}

func TestPrivateDirectoriesGoWithTheRun(t *testing.T) {
	h := rootHost(t)
	name := fmt.Sprint("bobbin-test-", h.FirstUID)
	h.run("--", "sh", "-c", `touch /tmp/$0 /var/tmp/$0 /dev/shm/$0 "$HOME/$0"`, name).want(0, "")
	for _, dir := range []string{"/tmp/", "/var/tmp/", "/dev/shm/"} {
		if os.Remove(dir+name) == nil {
			t.Errorf("the container wrote to the host's %s", dir)
		}
	}
}

func TestCtrlCAtAnyMomentLeavesNothing(t *testing.T) {
	const work = "tmp/*/local/usercache/*/appcache/*/"
	withAndWithoutRoot(t, func(t *testing.T, h *host) {
		for i := range 200 { // so that fetching and removing take a while
			h.write(fmt.Sprint("tree/", i), "", 0o644)
		}
		for _, moment := range []string{"tmp", "tmp/*", "tmp/*/node/*", "tmp/*/local/usercache/*", work + "filecache/*", work + "container_*", work + "*/daemon"} {
			for _, send := range []func(*process, syscall.Signal){(*process).signal, (*process).signalGroup} {
				run := h.startRun("--file", "tree", "--", "sh", "-c", litter+"exec sleep 600")
				run.await(moment, func() bool { return len(h.glob(moment)) > 0 })
				send(run, syscall.SIGINT)
				// Before main begins, the signal kills.
				if got := run.wait(); got.status != 130 && (moment != "tmp" || got.status != killedBy(syscall.SIGINT)) {
					t.Errorf("interrupted at %s: %s", moment, got)
				}
				h.wantNothingLeft()
			}
		}
	})
}

func TestMoreCtrlCsDoNotCutTheCleanupShort(t *testing.T) {
	withAndWithoutRoot(t, func(t *testing.T, h *host) {
		run := h.startRun("--", "sh", "-c", `trap "" INT TERM; seq 500 | xargs touch; `+litter+pause)
		run.awaitFirstLine()
		probe.Await(t, "the run to end", func() bool {
			run.signalGroup(syscall.SIGINT)
			return run.HasExited()
		})
		run.wait().wantStatus(130)
	})
}

func TestEachStopSignalLetsTheCommandSayGoodbye(t *testing.T) {
	withAndWithoutRoot(t, func(_ *testing.T, h *host) {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
			run := h.startRun("-D", "yarn.nodemanager.sleep-delay-before-sigkill.ms=2m", "--", "sh", "-c", `trap "echo goodbye; exit" TERM; `+pause)
			first := run.awaitFirstLine()
			run.signalGroup(signal)
			run.wait().want(128+int(signal), first+"\ngoodbye\n")
		}
	})
}

func TestARunUnderNohupSurvivesAHangUp(t *testing.T) {
	run := anyHost(t).startInShell(`exec nohup "$@"`, "--", "sh", "-c", pause+"exit 7")
	run.awaitFirstLine()
	run.signalGroup(syscall.SIGHUP)
	run.resume()
	run.wait().wantStatus(7)
}

func TestTheNextHolderOfAUidCleansUpAfterAKilledRun(t *testing.T) {
	h := rootHost(t)
	h.write("words", "hello\n", 0o644)
	killed := h.startRun("--user", "alice", "--file", "words", "--", "sh", "-c", litter+pause)
	killed.awaitFirstLine()
	killed.signal(syscall.SIGKILL)
	killed.wait()
	if len(h.Leases()) == 0 || len(h.Remains()) == 0 {
		t.Fatal("the probes find nothing of a run that had no chance to clean up")
	}
	abandoned := h.glob("tmp/*")[0]

	h.run("--user", "bob", "--", "id", "-u").want(0, fmt.Sprintln(h.FirstUID))
	if left := append(h.Leases(), h.Remains()...); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
	must(t, os.RemoveAll(abandoned)) // root's own files, which are not the uid's
}

func TestTheNextRunOnAStateCleansUpAfterAKilledOne(t *testing.T) {
	withAndWithoutRoot(t, func(_ *testing.T, h *host) {
		killed := h.startRun("--state", "state", "--", "sh", "-c", litter+pause)
		killed.awaitFirstLine()
		killed.signal(syscall.SIGKILL)
		killed.wait()
		h.run("--state", "state", "--", "echo", "ran").want(0, "ran\n")
	})
}

// Under systemd the root mount is shared, so a container's mounts would propagate unless Bobbin stops them.
func TestNoMountLeaksFromUnderASharedRoot(t *testing.T) {
	h := rootHost(t)
	h.write("words", "hello\n", 0o644)
	const script = `mount --make-rshared / && cat /proc/$$/mountinfo > before && "$@" && diff before /proc/$$/mountinfo`
	cmd := h.command("sh", append([]string{"-c", script, "sh", binary}, h.runArgs("--file", "words", "--", "sh", "-c", pause)...)...)
	cmd.SysProcAttr.Unshareflags = syscall.CLONE_NEWNS // Go also cuts the new namespace off from the host's
	run := h.start(cmd)
	first := run.awaitFirstLine()
	before, err := os.ReadFile(h.path("before"))
	must(t, err)
	if during := run.id().Read("mountinfo"); during != string(before) || !strings.Contains(during, " shared:") {
		t.Errorf("the mounts before the run:\n%s\nand during it:\n%s", before, during)
	}
	run.resume()
	run.wait().want(0, first+"\n")
}

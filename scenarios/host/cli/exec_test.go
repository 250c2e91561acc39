package cli

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"bobbin/scenarios/internal/imagelab"
	"bobbin/scenarios/internal/probe"
)

// inside prepares "bobbin exec" for the first container of a run whose state is in the folder "state".
func (h *host) inside(argv ...string) *exec.Cmd {
	return h.command(binary, append([]string{"exec", "--state", "state", "1_1_1", "--"}, argv...)...)
}

// portrait prints all by which a process could have more or other rights than its neighbour. Its argument is a directory that everyone may write.
const portrait = `id; pwd; umask; echo "$CONTAINER_ID $HOME $PATH $OPERATORS"
for kind in cgroup ipc mnt net pid user uts; do readlink /proc/self/ns/$kind; done
cat /proc/self/cgroup /proc/self/limits /proc/self/oom_score_adj
while read -r line; do case $line in Cap*|NoNewPrivs*|Seccomp*|Groups*|Uid*|Gid*|SigBlk*|SigIgn*|Cpus_allowed*) echo "$line"; esac; done < /proc/self/status
echo /proc/self/fd/* /*
for dir in . /tmp /dev/shm /etc "$1"; do (: > $dir/probe) 2>/dev/null && echo "writes $dir"; done; true`

func TestExecIsJustWhatItsContainerIs(t *testing.T) {
	for name, options := range map[string]func(*host) []string{
		"in the pool": func(*host) []string { return nil },
		"as nobody":   func(*host) []string { return []string{"-D" + poolSettings + "use-pool-user=false"} },
		"in an image": func(h *host) []string {
			return []string{"--image", layered(h.t, imagelab.Config{}).WriteLayout(h.t, h.path("layout"))}
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := rootHost(t)
			open := h.path("open")
			must(t, os.Mkdir(open, 0o777))
			must(t, os.Chmod(open, 0o777))
			run := h.startRun(append(options(h), "--state", "state", "--user", "alice", "--",
				"sh", "-c", `sh -c "$0" sh "$1"; echo drawn; until [ -e resume ]; do sleep 0.05; done`, portrait, open)...)
			run.awaitOutput("drawn\n")
			own, _, _ := strings.Cut(run.stdout.String(), "drawn\n")
			if !strings.Contains(own, "writes .") || !strings.Contains(own, "CapEff") || !strings.Contains(own, "mnt:[") {
				t.Errorf("the portrait is only:\n%s", own)
			}
			_ = os.Remove(open + "/probe") // which only some may make
			guest := h.inside("sh", "-c", portrait, "sh", open)
			secret, err := os.Open(h.write("secret", "", 0o600))
			must(t, err)
			defer secret.Close()
			guest.Env, guest.ExtraFiles = append(guest.Env, "OPERATORS=secret"), []*os.File{secret, secret, secret}
			h.start(guest).wait().want(0, own)
			h.start(h.inside("sh", "-c", ": > resume")).wait()
			run.wait().wantStatus(0)
			_ = os.Remove(open + "/probe")
		})
	}
}

func TestExecIsForRootIsAuditedAndEndsWithItsContainer(t *testing.T) {
	h := rootHost(t)
	run := h.startRun("--state", "state", "--user", "alice", "--", "sh", "-c", pause)
	run.awaitFirstLine()
	piped := h.inside("sh", "-c", "cat; echo aside >&2; exit 7")
	piped.Stdin = strings.NewReader("through\n")
	h.start(piped).wait().want(7, "through\n").saying("aside")
	h.start(h.inside("no-such-program")).wait().want(127, "").saying("no-such-program")
	h.start(h.inside("/etc/passwd")).wait().want(126, "")
	h.bobbin("exec", "--state", "state", "9", "--", "true").want(1, "").saying("no container that runs has the id 9", "_0001_01_000001  alice")
	h.bobbin("exec", "--state", "state", "1", "true").want(2, "").saying("-- before any command")
	tenant := h.inside("true")
	tenant.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(h.FirstUID), Gid: uint32(h.FirstUID)}
	h.start(tenant).wait().want(1, "").saying("only root")

	lingering := h.start(h.inside("sh", "-c", `trap "" TERM HUP; setsid sleep 1000 & echo $!; wait`))
	daemon, err := strconv.Atoi(lingering.awaitFirstLine())
	must(t, err)
	run.resume()
	run.wait().wantStatus(0)
	lingering.wait().wantStatus(137)
	probe.Await(t, "what it has left to end", func() bool {
		words, _ := os.ReadFile(fmt.Sprint("/proc/", daemon, "/cmdline"))
		return len(words) == 0
	})

	audit, err := os.ReadFile(h.glob("state/audit/*")[0])
	must(t, err)
	result{t: t, stdout: string(audit)}.matching(
		fmt.Sprintf(`"uid":%d,"user":"alice","event":"exec","container":"container_\w+","command":\["sh","-c","cat; echo aside .*"by":"\w+`, h.FirstUID))
	h.bobbin("pool", "who", "--state", "state", fmt.Sprint(h.FirstUID)).matching(`alice +20.* 20`)
}

func TestExecGivesATerminalOfItsOwnThatCannotActOnTheOperators(t *testing.T) {
	h := rootHost(t)
	run := h.startRun("--state", "state", "--", "sh", "-c", pause)
	run.awaitFirstLine()
	shell := h.startOnTerminal(h.command(binary, "exec", "--state", "state", "1"))
	shell.press("stty size; [ -t 0 ] && echo on a term''inal\n")
	shell.awaitShown("20 200\r\non a terminal")
	must(t, unix.IoctlSetWinsize(int(shell.keyboard.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 30, Col: 100}))
	shell.press(`until [ "$(stty size)" = "30 100" ]; do sleep 0.05; done; echo re''sized` + "\n")
	shell.awaitShown("resized")
	shell.press(`sh -c "echo asl''eep; exec sleep 1000"` + "\n")
	shell.awaitShown("asleep")
	// These would fill the clipboard, name the window, and have the terminal type its title. A colour is harmless.
	shell.press("\x03")
	shell.awaitShown("^C")
	shell.press(`printf '\033]52;c;cm0=\007\033]0;rm\007\033[21t\033[31mred\n'; exit 5` + "\n")
	shell.awaitShown("\x1b[31mred")
	if shell.wait().wantStatus(5); strings.Contains(shell.shown.String(), "\x1b]") || strings.Contains(shell.shown.String(), "\x1b[21t") {
		t.Errorf("the terminal got %q", &shell.shown)
	}
	run.resume()
	run.wait().wantStatus(0)
}

func TestTheJDKsToolsReachAContainersJVMFromTheHost(t *testing.T) {
	h := rootHost(t)
	java, err := exec.LookPath("java")
	if err != nil {
		t.Skip("needs a JDK on PATH")
	}
	source := h.write("Idle.java", `class Idle { public static void main(String[] a) throws Exception {
		System.out.println(ProcessHandle.current().pid());
		while (!new java.io.File("resume").exists()) Thread.sleep(50);
	} }`, 0o644)
	run := h.startRun("--state", "state", "--user", "alice", "--file", source, "--", java, "-Xmx64m", "-XX:TieredStopAtLevel=1", "Idle.java")
	pid, tools := run.awaitFirstLine(), strings.TrimSuffix(java, "java")
	h.start(h.command(tools+"jstack", pid)).wait().matching("Full thread dump", `Idle\.main`)
	h.start(h.command(tools+"jcmd", pid, "VM.flags")).wait().matching("MaxHeapSize=67108864")
	h.start(h.inside("touch", "resume")).wait()
	run.wait().wantStatus(0)
	if _, err := os.Lstat("/tmp/.java_pid" + pid); err == nil {
		t.Error("the way to its socket is left in /tmp")
	}
}

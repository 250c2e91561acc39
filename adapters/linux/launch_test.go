package linux

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/domain"
	"bobbin/ports"
	"bobbin/ports/porttest"
)

func TestTheEnvironmentIsHadoops(t *testing.T) {
	t.Parallel()
	r := openRig(t, func(r *rig) {
		env := &r.config.Environment
		env.Variables["LANG"], env.Variables["UNLISTED"] = "C", "secret"
		env.Whitelist, env.Admin = append(env.Whitelist, "LANG", "TZ"), map[string]string{"LD_LIBRARY_PATH": "/admin"}
	})
	launch := r.request(r.alice)
	launch.LogDirs = []string{r.config.LogDirs[1], r.config.LogDirs[0]}
	launch.Localization = domain.Localization{FetchedBytes: 1, CachedBytes: 2, FetchedFiles: 3, CachedFiles: 4, Took: 5 * time.Millisecond}
	env := map[string]string{}
	for line := range strings.Lines(r.output(launch, &ports.LaunchContext{
		Commands: []string{`echo PID=\$\$;`, "env"},
		Env:      map[string]string{"LD_LIBRARY_PATH": "/app", "USER": "root", "LOG": "<LOG_DIR>/x", "CLASSPATH": "{{PWD}}<CPS>lib/*"},
	})) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		env[name] = value
	}
	work, logs := workDir(launch), logDir(launch)
	for name, want := range map[string]string{
		"CONTAINER_ID": launch.Container.String(), "NM_HOST": "worker1", "NM_PORT": "8041", "NM_HTTP_PORT": "8042",
		"USER": "alice", "LOGNAME": "alice", "PWD": work, "HADOOP_TOKEN_FILE_LOCATION": work + "/container_tokens",
		"LOCAL_DIRS":      appDir(launch, 0) + "," + appDir(launch, 1),
		"LOCAL_USER_DIRS": r.path("local1/usercache/alice") + "/," + r.path("local2/usercache/alice") + "/",
		"LOG_DIRS":        logs + "," + strings.Replace(logs, "logs2", "logs1", 1), "LOCALIZATION_COUNTERS": "1,2,3,4,5",
		"JVM_PID": env["PID"], "LANG": "C", "TZ": "", "UNLISTED": "",
		"LD_LIBRARY_PATH": "/app:/admin", "LOG": logs + "/x", "CLASSPATH": work + ":lib/*",
	} {
		equal(t, name, env[name], want)
	}
}

func TestAUsersNameStaysText(t *testing.T) {
	t.Parallel()
	const name = `a'b "$(exit 1)" ` + "`exit 1`" + ` <LOG_DIR>{{X}}\`
	r := pooledRig(t, func(r *rig) { r.alice.User = name })
	equal(t, "the names", r.run(r.alice, `printf '%s\n' "$USER" "$(id -un)"; test -f "$HADOOP_TOKEN_FILE_LOCATION"`), lines(name, name))
}

func TestOwnersAndModesOnEachDisk(t *testing.T) {
	t.Parallel()
	r := pooledRig(t)
	launch, credentials := r.request(r.alice), []byte("HDTS\x00\x00\x01\x01k\x01\xff")
	secrets := bash(`IFS=,; for dir in $LOCAL_DIRS $LOG_DIRS; do touch "$dir/made"; done`)
	secrets.Credentials = credentials
	r.output(launch, secrets)
	equal(t, "the tokens", read(t, workDir(launch)+"/container_tokens"), string(credentials))

	node := r.config.Node.UID
	tenants := func(mode string) string { return fmt.Sprintf("%d:%d %s", r.alice.UID, node, mode) }
	for name, want := range map[string]string{
		r.path("state/warden"): "0:0 700", r.path("state/node"): fmt.Sprintf("%d:%[1]d 700", node),
		r.path("local1/nmTenants"): "0:0 700", r.path("local2/usercache"): fmt.Sprintf("%d:%[1]d 755", node),
		r.path("logs2"): fmt.Sprintf("%d:%[1]d 755", node), r.path("local2/usercache/alice"): tenants("2750"),
		appDir(launch, 0): tenants("710"), appDir(launch, 1): tenants("710"), appDir(launch, 1) + "/made": fmt.Sprintf("%d:%[1]d 640", r.alice.UID),
		workDir(launch): tenants("2750"), workDir(launch) + "/tmp": tenants("2750"),
		workDir(launch) + "/container_tokens": tenants("600"), workDir(launch) + "/launch_container.sh": tenants("700"),
		filepath.Dir(logDir(launch)): tenants("2750"), logDir(launch) + "/prelaunch.err": tenants("640"),
	} {
		equal(t, name, ownership(t, name), want)
	}
}

func TestLinks(t *testing.T) {
	t.Parallel()
	for name, adjust := range map[string]func(*rig){
		"under /tmp":               func(r *rig) { r.placeDisks(linuxtest.OpenDirIn(r.t, "/tmp")) },
		"under /var/tmp":           func(r *rig) { r.placeDisks(linuxtest.OpenDirIn(r.t, "/var/tmp")) },
		"under /dev/shm":           func(r *rig) { r.placeDisks(linuxtest.OpenDirIn(r.t, "/dev/shm")) },
		"outside private places":   func(r *rig) { r.placeDisks(outside(r.t)) },
		"under a closed directory": func(r *rig) { r.placeDisks(closed(r.t)) },
		"closed, without a pool":   func(r *rig) { r.placeDisks(closed(r.t)); withoutPool(r) },
		"on disks that only the node can enter": func(r *rig) {
			for _, disk := range []string{"local1", "local2"} {
				must(r.t, os.Chown(r.mkdir(disk, 0o700), int(r.config.Node.UID), -1))
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := pooledRig(t, adjust)
			r.write("lib/a.jar", "a\n", 0o644)
			r.write("lib/b.jar", "shadowed\n", 0o644)
			got := r.run(r.alice, `cat a.jar b.jar deep/er/c; test ! -e jars; touch tmp/made`,
				r.link("jars/*", r.download(1, domain.Application, r.alice, r.path("lib"))),
				r.link("b.jar", r.download(2, domain.Public, r.alice, r.write("b", "b\n", 0o644))),
				r.link("deep/er/c", r.download(3, domain.Private, r.alice, r.write("c", "c\n", 0o644))))
			equal(t, "the files", got, lines("a", "b", "c"))
		})
	}
}

// outside returns a directory that a container would see, unlike one in /tmp.
func outside(t *testing.T) string { return linuxtest.OpenDirIn(t, "/run") }

func closed(t *testing.T) string {
	dir := outside(t)
	must(t, os.Chmod(dir, 0o700))
	return dir
}

func TestAFailureShowsTheEndOfItsErrorOutput(t *testing.T) {
	t.Parallel()
	r := openRig(t)
	launch := r.request(r.alice)
	must(t, porttest.Launch(t.Context(), r, launch, &ports.LaunchContext{Commands: []string{"echo early >&2; printf %05000d 7 ><LOG_DIR>/AppMaster.stderr; exit 3"}}))
	want := lines("Last 6 bytes of prelaunch.err:", "early", "", "Last 4096 bytes of AppMaster.stderr:", strings.Repeat("0", 4095)+"7")
	equal(t, "the exit", r.exit(launch), domain.Exit{Code: 3, Stderr: want})
}

func TestTheSettingsChooseTheErrorLogAndItsLength(t *testing.T) {
	t.Parallel()
	r := openRig(t, func(r *rig) { r.config.Environment.ErrorLog = ErrorLog{Pattern: "{syslog,*.err}", TailBytes: 3} })
	launch := r.request(r.alice)
	must(t, porttest.Launch(t.Context(), r, launch, &ports.LaunchContext{Commands: []string{"cd <LOG_DIR>; echo no >stderr; printf 12345 >syslog; exit 3"}}))
	equal(t, "the exit", r.exit(launch), domain.Exit{Code: 3, Stderr: "Last 3 bytes of syslog:\n345"})
}

func TestALaunchThatFailedCanBeRepeated(t *testing.T) {
	t.Parallel()
	r := openRig(t)
	launch := r.request(r.alice)
	refused(t, porttest.Launch(t.Context(), r, launch, &ports.LaunchContext{Credentials: []byte("junk")}), "not a Hadoop token storage file")
	equal(t, "the exit", r.exit(launch), domain.Exit{Lost: true})
	equal(t, "the output", r.output(launch, bash("echo ran")), "ran")
}

func TestConcurrentRepeatsRunOnce(t *testing.T) {
	t.Parallel()
	r := openRig(t)
	for id := range domain.ResourceID(10) {
		fetch := r.download(id, domain.Application, r.alice, r.write("data", "whole", 0o644))
		together(t, func() error { return r.tryFetch(fetch) })
		launch, runs := r.request(r.alice, domain.Link{Name: "data", Target: fetch.Entry}), fmt.Sprint(r.shared, "/runs", id)
		together(t, func() error { return porttest.Launch(t.Context(), r, launch, bash("cat data >>"+runs)) })
		together(t, func() error {
			exit, err := porttest.Ask(t.Context(), r, domain.Await{Placement: launch.Placement})
			equal(t, "the exit", exit, domain.Exit{Used: exit.Used})
			return err
		})
		equal(t, "what all runs wrote", read(t, runs), "whole")
		together(t, func() error {
			return porttest.Tell(t.Context(), r, domain.RemoveContainer{Placement: launch.Placement})
		})
	}
	if r.alice.UID != 0 {
		together(t, func() error { return r.scrub(r.alice) })
		together(t, func() error { return r.claim(r.alice) })
	}
}

func together(t *testing.T, call func() error) {
	t.Helper()
	var all sync.WaitGroup
	errs := make([]error, 6)
	for i := range errs {
		all.Go(func() { errs[i] = call() })
	}
	all.Wait()
	for _, err := range errs {
		must(t, err)
	}
}

func TestQuitReachesTheCommandAndNotItsDaemons(t *testing.T) {
	t.Parallel()
	r := openRig(t)
	launch := r.request(r.alice)
	must(t, porttest.Launch(t.Context(), r, launch, bash(`
		mkfifo up never
		trap 'kill -TERM $daemon; wait $daemon; exit 9' QUIT
		env --default-signal setsid bash -c 'trap "echo daemon got QUIT" QUIT; trap exit TERM; echo >up; read <>never' & daemon=$!
		read <up; echo ready; read <>never`)))
	await(t, "the traps", func() bool { return r.log(launch, "prelaunch.out") == "ready" })
	must(t, porttest.Tell(t.Context(), r, domain.SendSignal{Placement: launch.Placement, Signal: domain.SignalQuit}))
	equal(t, "the code", r.exit(launch).Code, 9)
	equal(t, "the output", r.log(launch, "prelaunch.out"), "ready")
}

func TestTheConsoleGetsAllOutput(t *testing.T) {
	t.Parallel()
	var stdout, stderr bytes.Buffer
	r := openRig(t, func(r *rig) {
		r.config.Console = func(domain.ContainerID) (io.Writer, io.Writer) { return &stdout, &stderr }
	})
	equal(t, "prelaunch.out", r.run(r.alice, "echo oops >/dev/stderr; head -c 300000 /dev/zero"), "")
	equal(t, "bytes of output", stdout.Len(), 300000)
	equal(t, "the error output", stderr.String(), "oops\n")
}

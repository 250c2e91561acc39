package linux

import (
	"errors"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/domain"
	"bobbin/ports"
	"bobbin/ports/porttest"
)

// stoppableDisk is a file system that hangs while its server is stopped.
type stoppableDisk struct {
	t      *testing.T
	server *exec.Cmd
}

// withStoppableDisk puts the first local and log directories on one. The test must be in its own mounts.
func withStoppableDisk(disk *stoppableDisk) func(*rig) {
	return func(r *rig) {
		point := r.mkdir("disk", 0o755)
		disk.t, disk.server = r.t, exec.Command("bindfs", "-f", "-o", "entry_timeout=0,attr_timeout=0", r.mkdir("device", 0o755), point)
		disk.server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		runtime.LockOSThread() // whose end sends that signal
		must(r.t, disk.server.Start())
		r.t.Cleanup(func() {
			must(r.t, errors.Join(unix.Unmount(point, unix.MNT_DETACH), disk.server.Process.Kill()))
			_ = disk.server.Wait()
		})
		await(r.t, "the mount", func() bool { mounted, _ := mountinfo.Mounted(point); return mounted })
		r.config.LocalDirs[0], r.config.LogDirs[0], r.config.DiskPatience = point+"/local", point+"/logs", 5*time.Second
	}
}

func (d *stoppableDisk) hang() {
	must(d.t, d.server.Process.Signal(syscall.SIGSTOP))
	must(d.t, unix.Waitid(unix.P_PID, d.server.Process.Pid, new(unix.Siginfo), unix.WSTOPPED, nil))
	d.t.Cleanup(d.answer)
}

func (d *stoppableDisk) answer() { must(d.t, d.server.Process.Signal(syscall.SIGCONT)) }

func inBackground(call func() error) (wait func() error) {
	done := make(chan error, 1)
	go func() { done <- call() }()
	return func() error { return <-done }
}

// checkHungDisk begins the checks that find the disk hung. What it returns lets the disk answer, and waits until it is back in service.
func (r *rig) checkHungDisk(disk *stoppableDisk) (recoverIt func()) {
	check := func(dir string) error { _, err := r.checkDisk(dir); return err }
	local, logs := inBackground(func() error { return check("disk/local") }), inBackground(func() error { return check("disk/logs") })
	return func() {
		disk.answer()
		must(r.t, errors.Join(local(), logs()))
	}
}

// onGoodDisks returns a launch that leaves the hung ones out, as the core's do once it has given them up.
func (r *rig) onGoodDisks(tenant domain.Tenant, links ...domain.Link) domain.Launch {
	launch := r.request(tenant, links...)
	launch.LocalDirs, launch.LogDirs = launch.LocalDirs[1:], launch.LogDirs[1:]
	return launch
}

func TestAHungDiskHoldsUpOnlyWhatNeedsIt(t *testing.T) {
	t.Parallel()
	linuxtest.InOwnMounts(t, func() {
		for _, mode := range []func(*rig){func(*rig) {}, withoutPool} {
			var disk stoppableDisk
			r := pooledRig(t, mode, withStoppableDisk(&disk))
			ctx, app, source := t.Context(), appOf(r.alice), r.write("source", "data", 0o644)
			r.run(r.alice, writeOne+"; printf map >$out2/file.out; echo private >${LOCAL_DIRS%,*}/secret")
			disk.hang()

			// These reach the disk before anything has found it hung.
			doomed, stranded := r.request(r.bob), r.download(2, domain.Public, r.bob, source)
			launched := inBackground(func() error { return porttest.Launch(ctx, r, doomed, bash("true")) })
			fetched := inBackground(func() error { return r.tryFetch(stranded) })
			handedOver := inBackground(func() error { return porttest.Tell(ctx, r, domain.HandOverLogs{App: app, Tenant: r.alice}) })
			recoverDisk := r.checkHungDisk(&disk)
			equal(t, "the launch fails for the node's want", isShortage(launched()), true)
			equal(t, "the download fails for the node's want", isShortage(fetched()), true)
			_ = handedOver() // which has failed, unless it was too late to reach the disk

			// A launch that names a directory fails at once if that is withdrawn, and else once it is.
			onlyLogs := r.request(r.bob)
			onlyLogs.LocalDirs = onlyLogs.LocalDirs[1:]
			refused(t, porttest.Launch(ctx, r, onlyLogs, bash("true")), "is out of service")

			fetch := r.download(1, domain.Public, r.bob, source)
			neighbour := r.onGoodDisks(r.bob, r.link("data", fetch))
			equal(t, "a neighbour's output", r.output(neighbour, bash("cat data")), "data")
			must(t, porttest.Tell(ctx, r, domain.RemoveContainer{Placement: neighbour.Placement}))
			r.remove(fetch)
			equal(t, "a map's output", contentOf(r.OpenAppFile(ctx, ports.AppFile{App: app, Tenant: r.alice, Path: "output/m/file.out"})), "map")

			must(t, porttest.Tell(ctx, r, domain.RemoveApp{App: app, Tenant: r.alice}))
			r.handOverLogs(r.alice)
			if r.alice.UID != 0 {
				must(t, r.scrub(r.alice))
			}
			listed, err := r.ListLogs(ctx, lastUpload(r.alice))
			refused(t, err, r.path("disk/logs")+" does not answer")
			equal(t, "waiting is of no use", isHopeless(err), false)
			equal(t, "the other disk's log", contentOf(r.OpenLog(ctx, lastUpload(r.alice), listed[0].Files[0])), "two")
			must(t, porttest.Tell(ctx, r, domain.RemoveLogs{App: appOf(r.bob)}))

			recoverDisk()
			equal(t, "the logs", allLogs(t, r.overTheSocket(), lastUpload(r.alice)), "1/a=one 1/b=two")
			secret := filepath.Join(r.config.LocalDirs[0], "usercache/alice/appcache", app.String(), "secret")
			equal(t, "a former lease's file is left", exists(secret) && r.alice.UID != 0, false)
			r.run(r.bob, "true")
		}
	})
}

func TestANodeStartsAndStopsBesideAHungDisk(t *testing.T) {
	t.Parallel()
	linuxtest.InOwnMounts(t, func() {
		var disk stoppableDisk
		r := pooledRig(t, withStoppableDisk(&disk))
		r.run(r.alice, writeOne)
		disk.hang()
		r.open()
		_, err := r.Survey(t.Context())
		must(t, err)
		_, err = r.checkDisk("disk/local")
		refused(t, err, "does not answer")
		equal(t, "a container's output", r.output(r.onGoodDisks(r.bob), bash("echo runs")), "runs")
		disk.answer()
		for _, dir := range []string{"disk/local", "disk/logs"} {
			await(t, dir+" to pass a check", func() bool { _, err := r.checkDisk(dir); return err == nil })
		}
		equal(t, "the logs", allLogs(t, r.overTheSocket(), scopeOf(r.alice)), "1/a=one 1/b=two")
	})
}

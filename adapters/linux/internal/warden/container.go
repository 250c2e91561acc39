package warden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/proc"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
)

// container is the warden's view of one container, all derived from its placement.
type container struct {
	domain.Placement
	warden *Warden
}

// containerKey has the uid, so that a request with the wrong one cannot reach another lease's container.
type containerKey struct {
	uid domain.UID
	id  domain.ContainerID
}

// running is a parent shell that this warden started.
type running struct {
	pid    int
	ended  chan struct{}
	output []*stream
}

func (w *Warden) container(placement domain.Placement) container {
	return container{Placement: placement, warden: w}
}

func (c container) key() containerKey { return containerKey{uid: c.Tenant.UID, id: c.Container} }

// submitterSuffix ends the name of a link whose target names a container's submitter, where no lease does. A link cannot be torn.
const submitterSuffix = ".submitter"

// createRecords returns the new status file. It fails if there is one.
func (c container) createRecords() (*os.File, error) {
	records, err := c.warden.records.Ensure(uidName(c.Tenant.UID), privateMode) // a cleaner may have taken an empty one
	if err != nil {
		return nil, err
	}
	defer records.Close()
	if c.Tenant.UID == 0 {
		if err := records.Symlink(c.Tenant.User, c.Container.String()+submitterSuffix, privateMode); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	file, err := records.Create(c.statusName(), 0o600)
	if err != nil {
		return nil, err
	}
	// A shell that found the disk full would end without a word, which counts against its job.
	if err := unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, statusBytes); isFull(err) {
		file.Close()
		return nil, &fs.PathError{Op: "make room for", Path: file.Name(), Err: err}
	}
	c.holdStatus()
	return file, nil
}

func (c container) statusName() string { return c.Container.String() + ".status" }

func (c container) statusPath() string { return path.Join(uidName(c.Tenant.UID), c.statusName()) }

func (c container) processes() processes {
	w := c.warden
	if w.privileged {
		return w.inCgroup(c.Tenant.UID, c.Container.String())
	}
	m := marked{variable: "BOBBIN_CONTAINER=" + w.records.Path(c.statusPath())}
	if r := c.running(); r != nil {
		m.session = r.pid
	}
	return m
}

// watch reaps the shell whether or not anyone asks for it.
func (c container) watch(shell *proc.Process, output []*stream) {
	w, r := c.warden, &running{pid: shell.PID, ended: make(chan struct{}), output: output}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.containers[c.key()] = r
	go func() {
		defer close(r.ended)
		defer shell.Close()
		_ = shell.Wait(context.Background()) // fails only when cancelled
	}()
}

func (c container) running() *running {
	c.warden.mutex.Lock()
	defer c.warden.mutex.Unlock()
	return c.warden.containers[c.key()]
}

func (c container) forget() {
	c.warden.mutex.Lock()
	defer c.warden.mutex.Unlock()
	delete(c.warden.containers, c.key())
}

// Await implements [ports.Host].
func (w *Warden) Await(ctx context.Context, request domain.Await) (domain.Exit, error) {
	c := w.container(request.Placement)
	endTurn, err := w.turns.take(ctx, c.Container.Subject()) // a launch that is under way comes first
	if err != nil {
		return domain.Exit{}, err
	}
	r := c.running()
	if r == nil {
		c.holdStatus()
	}
	endTurn()
	stopRelay := c.relayAttach()
	err = c.awaitShell(ctx, r)
	if stopRelay(); err != nil {
		return domain.Exit{}, err
	}
	if c.stopSignal() != 0 {
		err = c.endInit(ctx, request.Leftovers)
	} else if request.Leftovers {
		err = outwait(ctx, c.processes())
	}
	if err != nil {
		return domain.Exit{}, err
	}
	leftovers, err := c.processes().alive()
	if err != nil {
		return domain.Exit{}, err
	}
	if r != nil && !leftovers {
		for _, s := range r.output {
			s.finish()
		}
		c.forget()
	}
	exit := c.status().exit
	exit.Leftovers = leftovers
	c.noteLimits(&exit)
	if exit.Code != 0 || exit.Lost {
		exit.Stderr = c.errorOutput(ctx)
	}
	c.dropNeedlessDebugInfo(ctx, exit)
	return exit, nil
}

func (c container) awaitShell(ctx context.Context, r *running) error {
	if r != nil {
		select {
		case <-r.ended:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	// An earlier warden started it, perhaps so recently that it has not written its pid.
	group, pid := c.processes(), 0
	err := proc.Poll(ctx, func() (bool, error) {
		alive, err := group.alive()
		if alive {
			pid = c.status().pid
		}
		return !alive || pid != 0, err
	})
	if err != nil || pid == 0 {
		return err
	}
	return awaitProcess(ctx, pid, group)
}

// errorOutput returns the ends of prelaunch.err and of the log that the application calls stderr.
func (c container) errorOutput(ctx context.Context) string {
	rules := c.warden.config.Environment.ErrorLog
	ctx, cancel := context.WithTimeout(ctx, readPatience) // diagnostics are a courtesy
	defer cancel()
	tails := fromLogDirs(ctx, c, func(logs safefs.Dir, owner uint32) (tails []string) {
		names := []string{prelaunchErr}
		if name := newestName(ctx, logs, rules.matcher()); name != "" {
			names = append(names, name)
		}
		for _, name := range names {
			if tail, _ := logs.Tail(name, owner, rules.limit()); len(tail) > 0 {
				tails = append(tails, fmt.Sprintf("Last %d bytes of %s:\n%s", len(tail), name, tail))
			}
		}
		return tails
	})
	return strings.Join(slices.Concat(tails...), "\n")
}

// SendSignal implements [ports.Host].
func (w *Warden) SendSignal(_ context.Context, request domain.SendSignal) error {
	c := w.container(request.Placement)
	group := c.processes()
	signal, known := map[domain.Signal]unix.Signal{domain.SignalQuit: unix.SIGQUIT, domain.SignalTerminate: unix.SIGTERM}[request.Signal]
	if request.Signal == domain.SignalKill {
		return group.kill()
	} else if !known {
		return fmt.Errorf("%q is not a signal", request.Signal)
	}
	shell := c.status().pid
	if r := c.running(); r != nil {
		shell = r.pid
	}
	pids, err := group.members()
	pids = slices.DeleteFunc(pids, func(pid int) bool { return pid == shell }) // which may not have set its traps yet
	if signal == unix.SIGQUIT {
		pids = commandsGroup(pids, shell) // a thread dump is not meant for daemons, which it would end
	} else {
		signal = cmp.Or(c.stopSignal(), signal)
	}
	return errors.Join(err, proc.Signal(pids, signal, group.has))
}

// commandsGroup returns those of some processes that are in the process group of the shell's child.
func commandsGroup(pids []int, shell int) []int {
	command := slices.IndexFunc(pids, func(pid int) bool { return proc.ReadStat(pid).Parent == shell })
	if command < 0 {
		return nil
	}
	group := proc.ReadStat(pids[command]).Group
	return slices.DeleteFunc(pids, func(pid int) bool { return proc.ReadStat(pid).Group != group })
}

// RemoveContainer implements [ports.Host].
func (w *Warden) RemoveContainer(ctx context.Context, request domain.RemoveContainer) error {
	endTurn, err := w.turns.take(ctx, request.Container.Subject())
	if err != nil {
		return err
	}
	defer endTurn()
	c := w.container(request.Placement)
	if err := c.release(); err != nil {
		return err
	}
	if err = c.removeFiles(ctx, request.KeepWorkDir); request.KeepStatus {
		return err
	}
	return errors.Join(err, c.removeRecords())
}

func (c container) remove(ctx context.Context, keepWorkDir bool) error {
	if err := c.release(); err != nil {
		return err
	}
	return errors.Join(c.removeFiles(ctx, keepWorkDir), c.removeRecords())
}

func (c container) removeFiles(ctx context.Context, keepWorkDir bool) error {
	w, name := c.warden, c.Container.String()
	removeFrom := func(dir safefs.Dir) error { return dir.RemoveAll(ctx, name) }
	var err error
	if keepWorkDir {
		err = w.inUserDirs(c.Tenant, workPath(c.Container), func(work safefs.Dir) error {
			c.keepCached(ctx, work)
			return removeSecrets(ctx, work)
		})
	} else {
		err = w.inUserDirs(c.Tenant, appPath(c.Container.App()), removeFrom)
	}
	return errors.Join(err, w.disksInService().inLocal(path.Join(privateArea, uidName(c.Tenant.UID)), removeFrom))
}

func (c container) removeRecords() error {
	c.warden.statuses.closeThose(func(key containerKey) bool { return key == c.key() })
	return in(c.warden.records, uidName(c.Tenant.UID), func(records safefs.Dir) error {
		return errors.Join(records.Remove(c.statusName()), records.Remove(c.Container.String()+submitterSuffix), records.Remove(c.Container.String()+stopSignalSuffix))
	})
}

// fromLogDirs returns what f makes of the container's log directory on each disk. One that fails has no say.
func fromLogDirs[T any](ctx context.Context, c container, f func(logs safefs.Dir, owner uint32) T) (all []T) {
	w := c.warden
	for name, disk := range w.disksInService().logs {
		found, _ := readFrom(ctx, w.disks.hangs, name, func() (found []T, _ error) {
			err := in(disk, c.Container.App().String(), func(app safefs.Dir) error {
				owner, theirs := w.ownerIfTenants(app, c.Tenant)
				if !theirs {
					return nil
				}
				return in(app, c.Container.String(), func(logs safefs.Dir) error {
					found = append(found, f(logs, owner))
					return nil
				})
			})
			return found, err
		})
		all = append(all, found...)
	}
	return all
}

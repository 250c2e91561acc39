package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/domain/tags"
	"bobbin/ports"
	"bobbin/sim/internal/fault"
)

// Program is what a container's command does.
type Program struct {
	Runs   time.Duration // or fault.Forever
	Exit   uint8
	Writes Size
	// Fills is how many more bytes it writes each second. Shares puts those in its application's directory.
	Fills       int64
	Shares      bool
	Uses        int64 // bytes of memory
	Logs        int64 // bytes
	IgnoresTerm bool
	// Lingers makes it fork a child that leaves its session and outlives it.
	Lingers bool
	// Saves is how long that child takes to end after TERM.
	Saves time.Duration
	// Resists is how long its processes survive KILL, as in uninterruptible sleep.
	Resists time.Duration
}

// Group is a container's cgroup and status file.
type Group struct {
	ID      domain.ContainerID
	Tenant  domain.Tenant
	Links   []domain.Link
	Image   []domain.CacheEntry
	Secrets *ports.LaunchContext
	Tag     tags.Tag
	GPUs    []domain.GPUMinor
	// Disks are the local directories that it can see, and Limit its bytes of memory.
	Disks         []string
	Limit         int64
	Opportunistic bool
	Program       Program
	// Code is what the parent shell wrote, if Wrote.
	Code  uint8
	Wrote bool
	// Terminated means that the command died of TERM.
	Terminated bool
	// Warned means that it has been sent TERM, or lost its parent shell, which first happened at WarnedAt.
	Warned   bool
	WarnedAt time.Duration

	shell, command, child bool // which are alive
	doomed                bool // KILL is pending
	born, changed         time.Duration
	deaths                Condition

	overrun  domain.Overrun
	measured bool
}

// Alive reports whether the cgroup has a process.
func (g *Group) Alive() bool { return g.shell || g.command || g.child }

// HasEnded reports whether the parent shell has gone.
func (g *Group) HasEnded() bool { return !g.shell }

// Processes counts the command and its child, but not the parent shell.
func (g *Group) Processes() int {
	count := 0
	for _, alive := range []bool{g.command, g.child} {
		if alive {
			count++
		}
	}
	return count
}

// Group returns a container's group, or nil.
func (h *Host) Group(id domain.ContainerID) *Group {
	for _, g := range h.Groups {
		if g.ID.Seq == id.Seq && g.ID == id {
			return g
		}
	}
	return nil
}

// groupAt returns nil too if the container is another uid's.
func (h *Host) groupAt(at domain.Placement) *Group {
	if g := h.Group(at.Container); g != nil && g.Tenant.UID == at.Tenant.UID {
		return g
	}
	return nil
}

// Launch implements [ports.Host].
func (h *Host) Launch(_ context.Context, launch domain.Launch, secrets *ports.LaunchContext) error {
	begun, whole, err := h.Outcome()
	id := launch.Container
	if !begun || h.groupAt(launch.Placement) != nil {
		return err
	}
	if logs := h.Logs(id.App()); logs != nil && !launch.Again && !logs.Disk.isWithdrawn() {
		if _, found := logs.findLog(id); found {
			return errRanBefore
		}
	}
	if missing := h.missing(launch.Links, launch.Image...); len(missing) > 0 {
		return domain.MissingResources(missing...)
	}
	if h.WardenBroken {
		return errNoCgroups
	}
	if h.Starved {
		return errStarved
	}
	tag, refusal := h.Tagging.carry(launch.Tag)
	if refusal != nil {
		return refusal
	}
	gpus, refusal := h.GPUs.grant(&launch)
	if refusal != nil {
		return refusal
	}
	program := h.outside.Program(id, secrets)
	if failure := h.makeDirectories(&launch, program.Writes); errors.Is(failure, errFull) || errors.Is(failure, errBroken) {
		return domain.Shortage.Mark(failure)
	} else if failure != nil {
		return failure
	}
	if !whole {
		return err
	}
	g := &Group{
		ID: id, Tenant: launch.Tenant, Links: launch.Links, Image: launch.Image, Secrets: secrets, Tag: tag, Disks: disksShown(&launch),
		Limit: launch.Capacity.MemoryMB << 20, Opportunistic: launch.Opportunistic, GPUs: gpus,
		Program: program, shell: true, command: true, child: program.Lingers, born: h.agenda.Now(), changed: h.agenda.Now(),
	}
	h.Groups = append(h.Groups, g)
	logs := h.Logs(id.App())
	logs.InUse = h.agenda.Now()
	logs.LogBytes += program.Logs
	if at, found := logs.findLog(id); !launch.Again || !found {
		logs.Written = slices.Insert(logs.Written, at, id)
	}
	if program.Runs < fault.Forever {
		h.agenda.After(program.Runs, func() { h.Exit(g, program.Exit) })
	}
	h.confine(g)
	h.fill(g)
	h.outside.Spawned(g)
	return err
}

// disksShown returns those on which a container is sure to see its tenant's files.
func disksShown(launch *domain.Launch) []string {
	disks := slices.Clip(launch.LocalDirs)
	for i := range launch.Links {
		if entry := &launch.Links[i].Target; entry.Visibility != domain.Public && !slices.Contains(disks, entry.Disk) {
			disks = append(disks, entry.Disk)
		}
	}
	return disks
}

func (h *Host) makeDirectories(launch *domain.Launch, size Size) error {
	if err := h.admit(launch.Tenant); err != nil {
		return err
	}
	if g := h.Group(launch.Container); g != nil {
		return fmt.Errorf("its logs belong to uid %d", g.Tenant.UID)
	}
	for _, dirs := range [...][]string{launch.LocalDirs, launch.LogDirs} { // a container gets directories on all
		for _, dir := range dirs {
			if err := h.disk(dir).room(directory); err != nil {
				return err
			}
		}
	}
	id, disk := launch.Container, h.disk(launch.LocalDirs[0])
	size.add(directory, 1)
	if err := errors.Join(h.ensure(AppDir, id.App(), launch.Tenant, disk), h.ensure(Logs, id.App(), launch.Tenant, h.disk(launch.LogDirs[0]))); err != nil {
		return err
	}
	if h.Find(func(f *File) bool { return f.Kind == WorkDir && f.Container == id }) != nil {
		return nil
	}
	return h.create(&File{Kind: WorkDir, App: id.App(), Container: id, Owner: launch.Tenant, Disk: disk, Size: size})
}

// Exit ends a container's command with a code, unless it has ended or is stuck in the kernel.
func (h *Host) Exit(g *Group, code uint8) {
	if !g.command || g.doomed {
		return
	}
	if g.shell {
		g.Code, g.Wrote = code, true
	}
	g.shell, g.command = false, false
	h.outside.Died(g)
	h.notify(g)
}

// KillShell is a tenant killing its own parent shell, which loses the exit code.
func (h *Host) KillShell(g *Group) {
	g.shell = false
	h.notify(g)
}

// kill sends KILL to the whole group, and reports whether it is then empty.
func (h *Host) kill(g *Group) bool {
	switch {
	case !g.Alive() || g.doomed:
	case g.Program.Resists == 0:
		h.die(g)
	default:
		g.shell, g.doomed = false, true
		h.agenda.After(g.Program.Resists, func() { h.die(g) })
	}
	return !g.Alive()
}

func (h *Host) die(g *Group) {
	if !g.Alive() {
		return
	}
	if g.command {
		h.outside.Died(g)
	}
	g.shell, g.command, g.child = false, false, false
	h.notify(g)
}

func (h *Host) notify(g *Group) {
	g.changed = h.agenda.Now()
	h.warn(g)
	g.deaths.signal()
}

func (h *Host) warn(g *Group) {
	if !g.Warned {
		g.Warned, g.WarnedAt = true, h.agenda.Now()
	}
}

// Await implements [ports.Host]. One thread cannot block, so where the
// real call would, this one returns, and [Host.Blocked] says when to call again.
func (h *Host) Await(_ context.Context, await domain.Await) (domain.Exit, error) {
	_, _, err := h.Outcome()
	switch g := h.groupAt(await.Placement); {
	case err != nil:
		return domain.Exit{}, err
	case g == nil:
		return domain.Exit{Lost: true}, nil
	case g.shell || await.Leftovers && g.Alive():
		h.blockedOn = &g.deaths
		return domain.Exit{}, nil
	default:
		return domain.Exit{Leftovers: g.Alive(), Lost: !g.Wrote, Code: g.Code, Overrun: g.overrun}, nil
	}
}

const codeAfterTerm = 143

// SendSignal implements [ports.Host]. Programs survive QUIT, as Java does.
func (h *Host) SendSignal(_ context.Context, send domain.SendSignal) error {
	_, whole, err := h.Outcome()
	switch g := h.groupAt(send.Placement); {
	case g == nil:
	case !whole && send.Signal == domain.SignalTerminate:
		h.warn(g) // the node has done its part
	case !whole:
	case send.Signal == domain.SignalKill:
		h.kill(g)
	case send.Signal == domain.SignalTerminate:
		h.terminate(g)
	}
	return err
}

func (h *Host) terminate(g *Group) {
	if h.warn(g); g.Program.IgnoresTerm || g.doomed {
		return
	}
	endChild := func() {
		if g.child && !g.doomed {
			g.child = false
			h.notify(g)
		}
	}
	if g.Program.Saves == 0 {
		endChild()
	} else {
		h.agenda.After(g.Program.Saves, endChild)
	}
	if g.command {
		g.Terminated = true
		h.Exit(g, codeAfterTerm)
	}
}

// RemoveContainer implements [ports.Host].
func (h *Host) RemoveContainer(_ context.Context, remove domain.RemoveContainer) error {
	g := h.groupAt(remove.Placement)
	if g != nil && g.Alive() {
		h.Next = fault.None
		return errors.New("its cgroup is busy")
	}
	if h.Next != fault.Fail && !remove.KeepStatus {
		h.Groups = slices.DeleteFunc(h.Groups, func(other *Group) bool { return other == g })
	}
	return h.removeCall(func(f *File) bool {
		return f.Kind == WorkDir && !remove.KeepWorkDir && f.Container == remove.Container && f.Owner.UID == remove.Tenant.UID
	})
}

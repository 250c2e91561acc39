package world

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"bobbin/domain"
	"bobbin/ports"
	"bobbin/sim/internal/cluster"
	"bobbin/sim/internal/fault"
	"bobbin/sim/internal/host"
	"bobbin/sim/internal/script"
)

// perform takes one step. Only "wait" and "until" let time pass.
func (w *World) perform(action script.Action) {
	switch a := action.(type) {
	case script.Comment:
	case script.File:
		if original := w.files[a.Like]; original != nil {
			a.Like, a.Size = cmp.Or(original.Like, original.Name), original.Size
		}
		w.files[a.Name] = &a
	case script.Tags:
		w.nodes[a.Node].host.WriteTags(a.Mapping)
	case script.App:
		app := w.manager.NewApp(a.User)
		if app.Tokens = a.Tokens; a.Rolls {
			app.Spec = &domain.AppSpec{Logs: domain.LogRules{Rolled: domain.NameFilter{Include: "rolled"}}}
		}
		w.handApps = append(w.handApps, app)
		w.nameApp(a.Name, app)
	case script.Start:
		w.start(a)
	case script.Job:
		w.allowFor(a.Spec.Program)
		a.Spec.Resources = w.requests(a.Needs)
		w.nameApp(a.Name, w.manager.Submit(a.User, a.Spec).App)
	case script.Workload:
		w.startWorkload(a)
	case script.Call:
		if a.ViaManager {
			w.manager.Signal(w.containers[a.Container], a.Signal)
		} else {
			w.manager.Call(w.containers[a.Container], cluster.Errand{Op: a.Op, Signal: a.Signal})
		}
	case script.Update:
		capacity := domain.Capacity{MemoryMB: a.MemoryMB, VCores: 1}.WithGPUs(a.GPUs)
		w.manager.Update(w.containers[a.Container], capacity, a.Opportunistic, a.ViaManager)
	case script.Revise:
		w.allowFor(a.Program)
		w.manager.Revise(w.containers[a.Container], &cluster.Revision{
			Revision: domain.Revision{Kind: a.Kind, Resources: w.requests(a.Needs), Retry: a.Retry, Tentative: a.Tentative},
			Program:  a.Program, Secrets: ports.LaunchContext{Env: w.environment(a.Docker, a.Image)},
		})
	case script.Preempt:
		w.manager.Release(w.containers[a.Container], domain.Outcome{Status: domain.ExitAborted})
	case script.Finish:
		w.manager.Finish(w.apps[a.App])
	case script.Bind:
		w.bind(a)
	case script.Wait:
		w.pass(a.For)
	case script.Expect:
		w.expect(a)
	case script.Heal:
		w.heal()
	default:
		w.disturb(action)
	}
}

func (w *World) disturb(action script.Action) {
	switch a := action.(type) {
	case script.Arm:
		w.nodes[a.Node].plan.Add(a.Rule)
		if op := a.Rule.Op; op == fault.Commit || op == fault.Of(domain.OpCheckDisk) || op == fault.Of(domain.OpCheckHost) || op == fault.Of(domain.OpRunScript) {
			w.nodes[a.Node].checker.Ailing()
		}
	case script.Crash:
		w.noteFault(w.nodes[a.Node], domain.Subject{}, "crash %s", fault.VictimNames[a.Victim])
		w.nodes[a.Node].crash(a.Victim, a.Down)
	case script.Shutdown:
		w.nodes[a.Node].shutDown(a.Down)
	case script.Reconfigure:
		w.nodes[a.Node].settings = a.Settings
	case script.Jump:
		n := w.nodes[a.Node]
		w.noteFault(n, domain.Subject{}, "the clock jumps by %s", a.By)
		n.skew += a.By
		n.checker.ClockJumped()
		w.jumped += a.By.Abs()
	case script.Script:
		n := w.nodes[a.Node]
		if n.checker.Ailing(); n.host.Scripts == nil {
			n.host.Scripts = map[string]domain.ScriptResult{}
		}
		n.host.Scripts[a.Name] = a.Result
	case script.BreakWarden:
		w.noteFault(w.nodes[a.Node], domain.Subject{}, "the warden breaks")
		w.nodes[a.Node].checker.Ailing()
		w.nodes[a.Node].host.WardenBroken = true
	case script.UseDisk:
		disk := w.nodes[a.Node].host.Disks[a.Disk]
		w.nodes[a.Node].checker.Ailing()
		disk.Foreign = disk.Capacity.Bytes / 100 * int64(a.Percent)
	case script.Disk:
		w.nodes[a.Node].afflictDisk(a)
	case script.Starve:
		n := w.nodes[a.Node]
		w.noteFault(n, domain.Subject{}, "the warden runs out of descriptors")
		n.afflict(&n.host.Starved, a.For)
	case script.Outage:
		n := w.nodes[a.Node]
		w.noteFault(n, domain.Subject{}, "the registry of images is out of reach")
		n.afflict(&n.host.Images.Unreachable, a.For)
	case script.Revoke:
		w.revoked = append(w.revoked, a)
	case script.Vanish:
		w.noteFault(w.nodes[a.Node], domain.Subject{}, "the downloads of %s vanish", a.File)
		w.nodes[a.Node].host.Vanish(a.File)
	case script.LateLog:
		w.noteFault(w.nodes[a.Node], w.apps[a.App].ID.Subject(), "a file will join the logs of %s after their upload", a.App)
		w.nodes[a.Node].host.LateLog(w.apps[a.App].ID)
	case script.Squat:
		machine := w.nodes[a.Node].host
		if _, ours := machine.Tenants[a.UID]; !ours {
			w.noteFault(w.nodes[a.Node], a.UID.Subject(), "another node claims uid %d", a.UID)
			machine.Squatted[a.UID] = true
		}
	case script.SquatGPU:
		if w.nodes[a.Node].host.SquatGPU(a.Minor) {
			w.noteFault(w.nodes[a.Node], domain.Subject{}, "another node claims the GPU %d", a.Minor)
		}
	case script.Litter:
		w.nodes[a.Node].litter = append(w.nodes[a.Node].litter, a.UID)
	case script.LoseStore:
		w.nodes[a.Node].storeDamaged = true
	case script.LoseRecord:
		n, subject := w.locate(a.Named)
		w.noteFault(n, subject, "the store loses the record of %s", a.Name)
		delete(n.store.Records, subject)
	case script.KillShell:
		c := w.containers[a.Container]
		if n := w.nodes[c.Node]; n.host.Group(c.Spec.ID) != nil {
			w.noteFault(n, c.Spec.ID.Subject(), "the parent shell is killed")
			n.checker.ShellKilled(c.Spec.ID)
			n.host.KillShell(n.host.Group(c.Spec.ID))
		}
	case script.FailOver:
		w.noteFault(nil, domain.Subject{}, "the ResourceManager fails over")
		w.manager.FailOver(a.Down)
		w.manager.Version = cmp.Or(a.Version, w.manager.Version)
	case script.Depose:
		w.noteFault(nil, domain.Subject{}, "the keeper's session with ZooKeeper expires")
		w.registry.ensemble.Depose()
	case script.Instruct:
		w.nodes[a.Node].manager.Instruct(a.Capacity, a.QueueLimit)
	case script.Decommission:
		w.nodes[a.Node].manager.Excluded = true
	default:
		panic(fmt.Sprintf("the world cannot perform %T", action))
	}
}

func (w *World) heal() {
	w.manager.Heal()
	for _, n := range w.nodes {
		n.heal()
	}
}

func (w *World) nameApp(name string, app *cluster.App) {
	w.apps[name] = app
	w.name(app.ID.Subject(), name)
}

func (w *World) name(subject domain.Subject, name string) {
	w.names[subject] = name
	if w.tracer != nil {
		w.tracer.Name("", subject, name)
	}
}

func (w *World) start(start script.Start) {
	w.allowFor(start.Program)
	c := w.manager.Allocate(w.apps[start.App], start.Node, start.Program, w.requests(start.Needs))
	c.Spec.Opportunistic, c.Spec.Capacity.MemoryMB, c.Spec.Retry = start.Opportunistic, start.MemoryMB, start.Retry
	c.Spec.User = cmp.Or(start.User, c.Spec.User)
	c.Secrets.Env = w.environment(start.Docker, start.Image)
	if start.GPUs > 0 {
		c.Spec.Capacity = c.Spec.Capacity.WithGPUs(start.GPUs)
	}
	if start.Shuffles {
		c.Use(cluster.Shuffle)
	}
	if start.Registers {
		c.Use(cluster.Executors)
	}
	if start.Expired {
		c.Spec.Expires = c.Spec.Created.Add(-time.Second)
	}
	w.containers[start.Name] = c
	w.name(c.Spec.ID.Subject(), start.Name)
	w.manager.Call(c, cluster.Errand{Op: fault.Start})
}

func (w *World) allowFor(program host.Program) {
	if program.Runs < fault.Forever {
		w.patience = max(w.patience, program.Runs+program.Resists)
	}
	w.patience = max(w.patience, program.Resists)
}

func (w *World) requests(needs []script.Need) []domain.ResourceRequest {
	requests := slices.Grow([]domain.ResourceRequest(nil), len(needs))
	for _, need := range needs {
		file := w.files[need.File]
		source := domain.Source{Scheme: "hdfs", Authority: "store", Path: "/" + file.Name, Type: domain.File}
		if file.Archive {
			source.Type = domain.Archive
		}
		if need.Upload {
			w.marked[file.Name] = true
		}
		requests = append(requests, domain.ResourceRequest{Link: file.Name, Visibility: file.Visibility, Source: source, Upload: need.Upload})
	}
	slices.SortStableFunc(requests, func(a, b domain.ResourceRequest) int { return strings.Compare(a.Link, b.Link) })
	return requests
}

// startWorkload submits jobs with exponential gaps, each from a user chosen evenly.
func (w *World) startWorkload(load script.Workload) {
	random := rand.New(rand.NewPCG(load.Seed, 0))
	end, resources := w.agenda.Now()+load.For, w.requests(load.Needs)
	w.workloadsEnd = max(w.workloadsEnd, end)
	w.allowFor(host.Program{Runs: load.Runs.Max})
	var submit func()
	submit = func() {
		w.manager.Submit("user"+strconv.Itoa(random.IntN(load.Users)+1), cluster.JobSpec{
			Tasks:     int(within(random, load.Tasks)),
			Program:   host.Program{Runs: within(random, load.Runs)},
			Resources: resources, Failures: load.Failures, Attempts: load.Attempts,
		})
		if gap := time.Duration(random.ExpFloat64() * float64(load.Every)); w.agenda.Now()+gap < end {
			w.agenda.After(gap, submit)
		}
	}
	submit()
}

func within[T ~int64](random *rand.Rand, r script.Range[T]) T {
	return r.Min + T(random.Int64N(int64(r.Max-r.Min)+1))
}

package script

import (
	"strings"
	"time"

	"bobbin/domain"
	"bobbin/sim/internal/cluster"
	"bobbin/sim/internal/fault"
	"bobbin/sim/internal/host"
)

// verbs is the language. A statement that only sets something up returns nil.
var verbs = map[string]func(*line) Action{
	"cluster": readCluster,
	"node": func(l *line) Action {
		l.beforeSteps()
		l.scenario.Node = l.nodeSettings(l.scenario.Node)
		return nil
	},
	"member": readMember,

	"tags":     readTags,
	"file":     readFile,
	"image":    readImage,
	"app":      readApp,
	"start":    readStart,
	"job":      readJob,
	"workload": readWorkload,

	"start-again": func(l *line) Action { return Call{Op: fault.Start, Container: l.container()} },
	"stop":        func(l *line) Action { return Call{Op: fault.Stop, Container: l.container()} },
	"status":      func(l *line) Action { return Call{Op: fault.Status, Container: l.container()} },
	"enrol":       func(l *line) Action { return Call{Op: fault.Enrol, Container: l.container()} },
	"signal":      readSignal,
	"preempt":     func(l *line) Action { return Preempt{Container: l.container()} },
	"kill-shell":  func(l *line) Action { return KillShell{Container: l.container()} },
	"finish":      func(l *line) Action { return Finish{App: l.refer(l.word("an application"), KindApp)} },

	"update":       readUpdate,
	"localize":     readRevise(domain.Localize),
	"reinitialize": readRevise(domain.Reinitialize),
	"restart":      readRevise(domain.Restart),
	"roll-back":    readRevise(domain.RollBack),
	"commit":       readRevise(domain.Commit),

	"bind":       readBind(false),
	"bind-again": readBind(true),
	"depose":     func(*line) Action { return Depose{} },

	"wait":   func(l *line) Action { return Wait{For: l.time("wait", l.word("a time"))} },
	"until":  func(l *line) Action { return readExpect(l, true) },
	"expect": func(l *line) Action { return readExpect(l, false) },

	"fail":        readRule(fault.Fail),
	"interrupt":   readRule(fault.Interrupt),
	"lose":        readRule(fault.Lose),
	"hang":        readRule(fault.Hang),
	"delay":       readRule(fault.Delay),
	"double":      readRule(fault.Double),
	"crash":       readCrash,
	"shutdown":    func(l *line) Action { return Shutdown{Node: l.on(), Down: l.down()} },
	"reconfigure": readReconfigure,
	"jump":        func(l *line) Action { return Jump{By: l.signedTime("jump", l.word("a time")), Node: l.on()} },
	"fill-disk":   func(l *line) Action { return Disk{Disk: l.disk(), Node: l.on(), For: l.lasting()} },
	"break-disk":  func(l *line) Action { return Disk{Disk: l.disk(), Node: l.on(), For: l.lasting(), Break: true} },
	"hang-disk":   func(l *line) Action { return Disk{Disk: l.disk(), Node: l.on(), For: l.lasting(), Hang: true} },
	"starve":      func(l *line) Action { return Starve{Node: l.on(), For: l.lasting()} },
	"outage":      func(l *line) Action { return Outage{Node: l.on(), For: l.lasting()} },
	"revoke": func(l *line) Action {
		return Revoke{Image: l.refer(l.word("an image"), KindFile), User: l.required("user")}
	},
	"use-disk":     readUseDisk,
	"break-warden": func(l *line) Action { return BreakWarden{Node: l.on()} },
	"script":       readScript,
	"vanish":       func(l *line) Action { return Vanish{File: l.refer(l.word("a file"), KindFile), Node: l.on()} },
	"late-log":     func(l *line) Action { return LateLog{App: l.refer(l.word("an application"), KindApp), Node: l.on()} },
	"squat":        func(l *line) Action { return Squat{UID: l.uidNamed(l.word("a uid")), Node: l.on()} },
	"squat-gpu":    readSquatGPU,
	"litter":       func(l *line) Action { return Litter{UID: l.uidNamed(l.word("a uid")), Node: l.on()} },
	"lose-store":   func(l *line) Action { return LoseStore{Node: l.on()} },
	"lose-record":  func(l *line) Action { return LoseRecord{l.named()} },
	"failover":     readFailOver,
	"resize-node": func(l *line) Action {
		slots := l.between(1, maxPool)("the slots", l.word("a number of slots"))
		return Instruct{Node: l.on(), Capacity: &domain.Capacity{MemoryMB: 1024 * slots, VCores: int32(slots)}}
	},
	"limit-queue": func(l *line) Action {
		return Instruct{Node: l.on(), QueueLimit: new(int(l.between(0, maxCount)("the length", l.word("a length"))))}
	},
	"decommission": func(l *line) Action { return Decommission{Node: l.on()} },
	"heal":         func(*line) Action { return Heal{} },
}

func (l *line) beforeSteps() {
	if l.begun {
		l.complain("%q must come before the first step; \"reconfigure\" changes a node later", l.verb)
	}
}

func readCluster(l *line) Action {
	l.beforeSteps()
	c := &l.scenario.Cluster
	c.Nodes = l.number("nodes", c.Nodes, 1, maxNodes)
	c.Slots = l.number("slots", c.Slots, 2, maxPool)
	c.Heartbeat = read(l, "heartbeat", c.Heartbeat, l.positiveTime)
	c.TokenLife = read(l, "token-life", c.TokenLife, l.positiveTime)
	c.PreserveWork = l.flag("preserve-work", c.PreserveWork)
	c.Disks = l.number("disks", c.Disks, 1, 64)
	c.LogDisks = min(l.number("log-disks", c.LogDisks, 1, 64), c.Disks)
	c.Disk.Bytes = read(l, "disk-size", c.Disk.Bytes, l.bytes)
	c.Disk.Inodes = read(l, "disk-inodes", c.Disk.Inodes, l.between(0, maxCount))
	c.MemoryCgroup = l.flag("memory-cgroup", c.MemoryCgroup)
	c.Overlays = l.flag("overlays", c.Overlays)
	c.StoreDisk = l.flag("store-disk", c.StoreDisk)
	c.Lanes = l.number("lanes", c.Lanes, 0, maxPool)
	c.Jitter = l.seed("jitter", c.Jitter)
	return nil
}

func (l *line) lasting() time.Duration { return read(l, "for", fault.Forever, l.timeOrForever) }

func (l *line) nodeSettings(n Node) Node {
	return Node{
		Pool:              l.number("pool", n.Pool, 0, maxPool),
		PoolWait:          read(l, "pool-wait", n.PoolWait, l.time),
		DeleteDelay:       read(l, "delete-delay", n.DeleteDelay, l.time),
		Retention:         read(l, "retention", n.Retention, l.time),
		Cache:             read(l, "cache", n.Cache, l.bytes),
		EvictEvery:        read(l, "evict-every", n.EvictEvery, l.time),
		CheckDisks:        read(l, "check-disks", n.CheckDisks, l.time),
		FilesPerDirectory: l.number("files-per-directory", n.FilesPerDirectory, 27, maxCount),
		MaxDiagnostics:    l.number("diagnostics", n.MaxDiagnostics, 0, maxCount),
		SharedCache: domain.SharedCache{
			Enabled:   l.flag("shared-cache", n.SharedCache.Enabled),
			NonPublic: l.flag("upload-non-public", n.SharedCache.NonPublic),
			Wait:      read(l, "upload-wait", n.SharedCache.Wait, l.time),
		},
		Aggregation:  l.aggregation(n.Aggregation),
		Keeper:       n.Keeper || l.verb == "node" && l.flag("keeper", false),
		Tagging:      l.flag("tagging", n.Tagging),
		MonitorEvery: read(l, "monitor", n.MonitorEvery, l.time),
		Recovery:     l.flag("recovery", n.Recovery),
		Supervised:   l.flag("supervised", n.Supervised),
		Queue:        domain.QueueRules{Length: l.number("queue", n.Queue.Length, 0, maxCount), ByResources: l.flag("queue-by-resources", n.Queue.ByResources)},
		Health:       l.health(n.Health),
		GPUs:         l.gpus(n.GPUs),
		Java:         l.flag("java", n.Java),
		UpdateImages: l.flag("update-images", n.UpdateImages),
		GuardDisks:   l.flag("guard-disks", n.GuardDisks),
		DiskLimit:    read(l, "disk-limit", n.DiskLimit, l.bytes),
		LargeLogs:    read(l, "large-logs", n.LargeLogs, l.bytes),
		LogLimit:     read(l, "log-limit", n.LogLimit, l.bytes),
	}
}

func readReconfigure(l *line) Action {
	node := l.on()
	settings, changed := l.settings[node]
	if !changed {
		settings = l.scenario.Node
	}
	l.settings[node] = l.nodeSettings(settings)
	return Reconfigure{Node: node, Settings: l.settings[node]}
}

func readFile(l *line) Action {
	visibilities := []string{"application", "private", "public"}
	like, _ := l.option("like")
	return File{
		Like: l.refer(like, KindFile), Name: l.declare(KindFile),
		Size: host.Size{Bytes: read(l, "size", 1<<20, l.bytes), Inodes: read(l, "inodes", 1, l.between(1, maxCount))},
		Visibility: read(l, "visibility", domain.Application, func(key, text string) domain.Visibility {
			return domain.Visibility(strings.ToUpper(visibilities[l.choose(key, text, visibilities)]))
		}),
		Missing: l.flag("missing", false), Archive: l.flag("archive", false), Foreign: l.flag("foreign", false),
	}
}

func (l *line) program(runs time.Duration) host.Program {
	return host.Program{
		Runs:        runs,
		Exit:        uint8(l.number("exit", 0, 0, 255)),
		Writes:      host.Size{Bytes: read(l, "writes", 0, l.bytes)},
		Fills:       read(l, "fills", 0, l.bytes),
		Shares:      l.flag("shares", false),
		Uses:        read(l, "uses", 0, l.bytes),
		Logs:        read(l, "logs", 0, l.bytes),
		IgnoresTerm: l.flag("ignores-term", false),
		Lingers:     l.flag("lingers", false),
		Saves:       read(l, "saves", 0, l.time),
		Resists:     read(l, "resists", 0, l.time),
	}
}

func readStart(l *line) Action {
	return Start{
		Name: l.declare(KindContainer), App: l.refer(l.required("app"), KindApp), Node: l.on(), Needs: l.needs(),
		Program:       l.program(read(l, "runs", fault.Forever, l.timeOrForever)),
		Opportunistic: l.flag("opportunistic", false), Expired: l.flag("expired", false), Shuffles: l.flag("shuffles", false),
		MemoryMB: l.memoryMB(), Retry: l.retry(), Docker: l.flag("docker", false), Registers: l.flag("enrols", false),
		User: read(l, "user", "", func(_, name string) string { return name }), Image: l.image(),
		GPUs: l.gpuCount(0),
	}
}

// MapReduce tries a task four times, and the ResourceManager a master twice.
const (
	defaultFailures = 3
	defaultAttempts = 2
)

func readJob(l *line) Action {
	return Job{Name: l.declare(KindJob), User: l.required("user"), Needs: l.needs(), Spec: cluster.JobSpec{
		Tasks:    l.number("tasks", 1, 1, maxCount),
		Program:  l.program(read(l, "runs", 10*time.Second, l.time)),
		Failures: l.number("failures", defaultFailures, 0, maxCount),
		Attempts: l.number("attempts", defaultAttempts, 1, maxCount),
	}}
}

func readWorkload(l *line) Action {
	return Workload{
		Users: l.number("users", 10, 1, maxCount),
		Every: read(l, "every", time.Minute, l.positiveTime),
		For:   read(l, "for", time.Hour, l.time),
		Tasks: read(l, "tasks", Range[int64]{1, 10}, rangeOf(l, l.between(1, maxCount))),
		Runs:  read(l, "runs", Range[time.Duration]{10 * time.Second, time.Minute}, rangeOf(l, l.positiveTime)),
		Needs: l.needs(), Seed: l.seed("seed", 1),
		Failures: l.number("failures", defaultFailures, 0, maxCount),
		Attempts: l.number("attempts", defaultAttempts, 1, maxCount),
	}
}

func readSignal(l *line) Action {
	signals := []string{string(domain.SignalQuit), string(domain.SignalTerminate), string(domain.SignalKill)}
	return Call{
		Op: fault.Signal, ViaManager: l.flag("via-rm", false), Container: l.container(),
		Signal: domain.Signal(signals[l.choose("signal", l.word("a signal"), signals)]),
	}
}

func (l *line) down() time.Duration { return read(l, "down", time.Second, l.timeOrForever) }

func (l *line) disk() int {
	return int(l.between(1, int64(l.scenario.Cluster.Disks))("the disk", l.word("a disk's number"))) - 1
}

// rule reads what all fault rules have.
func (l *line) rule(kind fault.Kind, op string) Arm {
	return Arm{Node: l.on(), Rule: fault.Rule{
		Kind: kind,
		Op:   fault.Op(l.choose("call", op, fault.OpNames)),
		Of: read(l, "of", "", func(_, name string) string {
			l.ahead = append(l.ahead, reference{name: name, line: l.at})
			return name
		}),
		Skip: read(l, "skip", 0, l.between(0, maxCount)),
		Times: read(l, "times", 1, func(key, text string) int64 {
			if strings.EqualFold(text, "forever") {
				return fault.Forever
			}
			return l.between(1, maxCount)(key, text)
		}),
	}}
}

func readRule(kind fault.Kind) func(*line) Action {
	return func(l *line) Action {
		arm := l.rule(kind, l.word("a call, such as fetch"))
		switch {
		case kind == fault.Hang || kind == fault.Delay:
			arm.Rule.For = read(l, "for", fault.Forever, l.timeOrForever)
		case kind == fault.Double && !arm.Rule.Op.ViaNetwork():
			l.complain("only a message can arrive twice, and %q is none; try heartbeat, register, start or stop", arm.Rule.Op)
		}
		return arm
	}
}

func readCrash(l *line) Action {
	victim := fault.Victim(l.choose("victim", l.word("a victim: node, warden, both or power"), fault.VictimNames))
	down := l.down()
	for i, moment := range []string{"before", "during", "after"} {
		if op, ok := l.option(moment); ok {
			arm := l.rule(fault.Crash, op)
			arm.Rule.Victim, arm.Rule.For = victim, down
			arm.Rule.Progress = []fault.Kind{fault.Fail, fault.Interrupt, fault.Lose}[i]
			return arm
		}
	}
	return Crash{Node: l.on(), Victim: victim, Down: down}
}

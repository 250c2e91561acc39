package world

import (
	"cmp"
	"strconv"
	"time"

	"bobbin/domain"
	"bobbin/domain/tags"
	"bobbin/ports"
	"bobbin/ports/driver"
	"bobbin/sim/internal/check"
	"bobbin/sim/internal/cluster"
	"bobbin/sim/internal/fault"
	"bobbin/sim/internal/host"
	"bobbin/sim/internal/script"
)

// node is a machine, and the supervisor that keeps a node's process running on it.
type node struct {
	world    *World
	name     string
	host     *host.Host
	store    *host.Store
	manager  *cluster.Node
	checker  *check.Node
	settings script.Node

	plan         fault.Plan
	jitter       fault.Jitter
	skew         time.Duration // of its wall clock
	litter       []domain.UID  // for its next start to find
	storeDamaged bool          // likewise
	stuck        []*call       // hung, or late with their result

	process *process // nil while it is down
	starts  int
	// downFor is how long the node stays down once its process has stopped by itself.
	downFor time.Duration

	memory memory
	gauge  gauge
}

// Hadoop's defaults, and Bobbin's.
const (
	killGrace   = 250 * time.Millisecond
	stopTimeout = 30 * time.Second
	restartWait = time.Second
	maxDiskUse  = 90 // percent
)

var services = []string{cluster.Shuffle, cluster.Executors}

func newNode(w *World, index int) *node {
	setup := &w.scenario.Cluster
	n := &node{
		world: w, name: "n" + strconv.Itoa(index+1), store: host.NewStore(), manager: w.manager.Nodes[index],
		settings: w.scenario.Node, memory: newMemory(), gauge: gauge{inUse: map[domain.UID]bool{}, waiting: map[int64]time.Duration{}},
	}
	if setup.Jitter != 0 {
		n.jitter.Seed = fault.Mix(setup.Jitter + uint64(index)<<32)
	}
	n.host = host.New(&w.agenda, n, setup.Disks, setup.Disk)
	n.host.Overlays = setup.Overlays
	n.host.MemoryCgroup, n.host.Tagging.Members = setup.MemoryCgroup, w.scenario.Members
	n.host.WriteTags(&tags.Mapping{Default: tags.Rule{Tag: 1}})
	n.checker = w.checker.Watch(n.host, n.store)
	if isSmall(setup.Disk) {
		n.checker.Ailing()
	}
	n.startAfter(w.firstStart(index))
	return n
}

func (n *node) config() domain.Config {
	s, setup := n.settings, &n.world.scenario.Cluster
	config := domain.Config{
		Capacity:  domain.Capacity{MemoryMB: 1024 * int64(setup.Slots), VCores: int32(setup.Slots)},
		LocalDirs: n.host.Dirs(), LogDirs: n.host.Dirs()[:cmp.Or(setup.LogDisks, setup.Disks)],
		PoolWait: s.PoolWait, KillGrace: killGrace, RememberStopped: setup.TokenLife, LogRetention: s.Retention, DeleteDelay: s.DeleteDelay,
		CacheBytes: s.Cache, Recover: s.Recovery, Supervised: s.Supervised, KillOnResync: !setup.PreserveWork,
		MaxDiagnostics: s.MaxDiagnostics, StopTimeout: stopTimeout, EvictEvery: s.EvictEvery, FilesPerDirectory: s.FilesPerDirectory, SharedCache: s.SharedCache,
		Disks: domain.DiskRules{
			CheckEvery: s.CheckDisks, MaxPercent: maxDiskUse, GoodPercent: float64(s.Health.GoodPercent), MinHealthy: float64(s.Health.MinHealthy) / 100,
			Guard: s.GuardDisks, ContainerBytes: s.DiskLimit,
		},
		BannedUsers: []string{"banned"}, Queue: s.Queue, Probes: probes(s.Health),
		Aggregation: s.Aggregation, Services: services,
		Tagging: s.Tagging, Monitor: domain.MonitorRules{Every: s.MonitorEvery, Memory: true},
	}
	config.Aggregation.Remember = setup.TokenLife
	config.Images = n.imageRules()
	if config.GPUs = gpuRules(s.GPUs); config.GPUs != nil {
		config.Capacity = config.Capacity.WithGPUs(s.GPUs.Count)
	}
	if !s.Aggregation.Enabled {
		config.LargeLogs = s.LargeLogs
	}
	if s.LogLimit > 0 {
		config.Monitor.LogsEvery, config.Monitor.LogDirBytes, config.Monitor.LogBytes = 2*s.MonitorEvery, s.LogLimit, s.LogLimit
	}
	for uid := range s.Pool {
		config.Pool = append(config.Pool, domain.UID(uid+1))
	}
	return config
}

func probes(settings script.Health) (all []domain.Probe) {
	if settings.ChecksWarden {
		all = append(all, domain.Probe{Kind: domain.ProbeWarden})
	}
	for _, name := range script.Scripts {
		if kind := domain.ProbeKind(name); settings.ScriptsEvery > 0 {
			all = append(all, domain.Probe{Kind: kind, Script: domain.Script{Path: name}, Every: settings.ScriptsEvery, First: kind == domain.ProbePartition})
		}
	}
	return all
}

// startAfter starts the node, unless something else has by then.
func (n *node) startAfter(delay time.Duration) {
	if starts := n.starts; delay < fault.Forever {
		n.world.agenda.After(delay, func() {
			if n.starts == starts {
				n.start()
			}
		})
	}
}

func (n *node) start() {
	if n.process != nil {
		return
	}
	n.starts++
	n.downFor = restartWait
	delete(n.memory.changes, domain.Subject{})
	for i := range n.host.Disks {
		delete(n.memory.changes, domain.DiskNumber(i+1).Subject())
	}
	if n.storeDamaged {
		n.world.noteFault(n, domain.Subject{}, "the store is lost")
		n.storeDamaged, *n.store = false, *host.NewStore()
		n.checker.StoreLost()
	}
	n.dropLitter()
	config := n.config()
	n.host.Tagging.On, n.host.GPUs.Rules = config.Tagging, config.GPUs
	n.checker.Starting(config)
	n.world.patience = max(n.world.patience, config.LogRetention+config.DeleteDelay, config.PoolWait, config.EvictEvery, config.SharedCache.Wait)
	p := &process{node: n}
	if n.process = p; n.settings.Keeper {
		p.keeper = &keeper{process: p}
		p.keeper.start()
	}
	if n.settings.Java {
		p.jvm = &jvm{process: p}
		p.jvm.start()
	}
	plugs := driver.Ports{Store: n.store, Observers: []ports.Observer{n}, Parties: ports.Parties{
		Host: ports.Dispatch(n.host), Manager: manager{n.manager, p},
		Publisher: n.host, Aggregator: n.host, Groups: host.Directory{Host: n.host}, Scripts: n.host,
	}}
	if setup := &n.world.scenario.Cluster; setup.Lanes > 0 {
		plugs.Workers = map[ports.Lane]int{ports.LaneLaunch: setup.Lanes, ports.LaneFetch: setup.Lanes, ports.LanePull: setup.Lanes, ports.LaneDelete: setup.Lanes}
	}
	if n.world.scenario.Cluster.StoreDisk {
		n.store.Disk = n.host.Disks[0]
	}
	plugs.StoreFailed = func(error) { n.checker.CommitFailed() }
	if recorder, ok := n.world.tracer.(Recorder); ok {
		recorder.Attach(n.name, &plugs)
	} else if n.world.expects {
		twin := n.checker.NewTwin()
		plugs.Checkpointer, plugs.Observers = twin, append(plugs.Observers, twin)
	}
	p.driver = driver.Start(config, plugs, p, func(err error) {
		n.checker.Halted(err)
		// The driver is still on the stack.
		n.world.agenda.After(0, func() { n.exit(p, fault.Node, n.downFor) })
	})
}

// dropLitter leaves what Hadoop's node, or a Bobbin whose store is gone, could have left.
func (n *node) dropLitter() {
	for _, uid := range n.litter {
		_, claimed := n.host.Tenants[uid]
		if record, stored := n.store.Records[uid.Subject()].(domain.LeaseRecord); claimed || n.host.Squatted[uid] || stored && record.State != domain.LeaseFree {
			continue
		}
		former := domain.Tenant{User: "former", UID: uid}
		n.world.noteFault(n, uid.Subject(), "a former tenant has left files")
		n.host.Tenants[uid] = former.User
		n.host.Files = append(n.host.Files, &host.File{Kind: host.AppDir, Owner: former, Disk: n.host.Disks[0], Stubborn: true})
	}
	n.litter = nil
}

// wardenNotice is how long a node takes to see that its warden has gone.
const wardenNotice = 20 * time.Millisecond

func (n *node) crash(victim fault.Victim, down time.Duration) {
	p := n.process
	if victim == fault.Warden && p != nil && !p.wardenGone {
		p.wardenGone = true
		p.abandon(fault.Warden)
		n.world.agenda.After(wardenNotice, func() { n.exit(p, fault.Warden, down) })
		return
	}
	if p != nil {
		n.exit(p, victim, down)
	}
	if victim == fault.Power {
		n.checker.LostPower()
		n.host.LosePower(func() bool { return n.jitter.Draw(fault.Load)&1 == 0 })
	}
}

func (n *node) exit(p *process, victim fault.Victim, down time.Duration) {
	if p.dead {
		return
	}
	p.dead, n.process, n.stuck = true, nil, nil
	p.abandon(victim)
	p.hangUp()
	if tracer := n.world.tracer; tracer != nil {
		tracer.Down(n.world.agenda.Now(), n.name)
	}
	n.startAfter(down)
}

func (n *node) shutDown(down time.Duration) {
	if n.process != nil {
		n.downFor = down
		n.process.driver.RequestStop()
	}
}

func (n *node) afflictDisk(ailment script.Disk) {
	disk := n.host.Disks[ailment.Disk]
	condition, word := &disk.Full, "full"
	if ailment.Break {
		condition, word = &disk.Broken, "broken"
	} else if ailment.Hang {
		condition, word = &disk.Hung, "hung"
	}
	n.checker.Ailing()
	n.world.noteFault(n, domain.Subject{}, "%s is %s", disk.Name, word)
	n.afflict(condition, ailment.For)
}

func (n *node) afflict(condition *bool, lasting time.Duration) {
	if *condition = true; lasting < fault.Forever {
		n.world.agenda.After(lasting, func() {
			*condition = false
			n.unstick(func(c *call) bool { return c.onDisk })
		})
	}
}

func (n *node) heal() {
	n.plan.Clear()
	n.skew, n.downFor = 0, restartWait
	clear(n.host.Squatted)
	n.host.GPUs.Squatted = nil
	n.host.WardenBroken, n.host.Starved, n.host.Scripts = false, false, nil
	n.host.Images.Unreachable = false
	for _, disk := range n.host.Disks {
		disk.Full, disk.Broken, disk.Hung, disk.Foreign = false, false, false, 0
	}
	n.unstick(func(*call) bool { return true })
	n.start()
}

// Program implements [host.Outside].
func (n *node) Program(id domain.ContainerID, secrets *ports.LaunchContext) host.Program {
	if c := n.world.manager.Container(id); c != nil {
		program, _, _ := c.Runs(secrets)
		return program
	}
	return host.Program{Runs: fault.Forever} // given up by its job, and left for the node to kill
}

// Download implements [host.Outside].
func (n *node) Download(source domain.Source) (host.Size, domain.Origin, bool) {
	file := n.world.files[source.Name()]
	n.memory.fetches[file.Name]++
	return file.Size, originOf(file), !file.Missing
}

// Content implements [host.Outside].
func (n *node) Content(source domain.Source) domain.Content {
	file := n.world.files[source.Name()]
	return domain.Content{Size: file.Size.Bytes, Digest: cmp.Or(file.Like, file.Name)}
}

func originOf(file *script.File) domain.Origin {
	public := file.Visibility == domain.Public
	return domain.Origin{Public: public, Owned: !public && !file.Foreign}
}

// Upload implements [host.Outside].
func (n *node) Upload(f *host.File) domain.Publication {
	w, name := n.world, f.Entry.Name
	n.checker.Uploaded(f, originOf(w.files[name]), w.marked[name])
	n.memory.uploads[name]++
	return w.shared.Add(name)
}

// Authorize implements [host.Outside].
func (n *node) Authorize(app domain.AppID, credentials [][]byte) error {
	n.checker.Presented(app, credentials, n.world.manager.Token(app))
	return n.world.manager.Authorize(app, credentials)
}

// Spawned implements [host.Outside].
func (n *node) Spawned(g *host.Group) {
	var spec *domain.ContainerSpec
	revised := false
	if c := n.world.manager.Container(g.ID); c != nil {
		var resources []domain.ResourceRequest
		if _, resources, revised = c.Runs(g.Secrets); revised {
			spec = &domain.ContainerSpec{User: c.Spec.User, Resources: resources}
		} else {
			spec = &c.Spec
		}
	}
	n.checker.Spawned(g, spec, revised)
	n.memory.spawned(n.world, g)
	n.world.manager.Spawned(g.ID)
}

// Died implements [host.Outside].
func (n *node) Died(g *host.Group) { n.world.manager.Died(g.ID) }

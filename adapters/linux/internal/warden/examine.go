package warden

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"bobbin/adapters/internal/passwd"
	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/claim"
	"bobbin/adapters/linux/internal/limit"
	"bobbin/adapters/linux/internal/predecessor"
	"bobbin/adapters/linux/internal/proc"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/adapters/linux/internal/tagfile"
	"bobbin/domain"
)

// Observation is the outcome of one look at the host.
type Observation struct {
	Topic, Text string
	// Remedy is empty if all is well. Command, unless empty, carries it out.
	Remedy  string
	Command []string
	// Tolerable means that the node works without the remedy.
	Tolerable bool
}

// Examination is what [Examine] has found.
type Examination struct {
	Observations []Observation
	// Occupied means that this node or Hadoop's is running, and so has the ports.
	Occupied bool
}

type examiner struct {
	*Warden
	Examination
	running bool
	topic   string
}

// Examine looks for all that would make [Open] fail, or the node of little use. It changes nothing.
func Examine(config Config, disks domain.DiskRules) Examination {
	e := &examiner{Warden: &Warden{config: config, privileged: os.Geteuid() == 0, grant: grantOf(config)}}
	e.running = claim.Held(config.StateDir + "/" + claim.LockName)
	e.Occupied = e.running
	for _, step := range []struct {
		topic string
		look  func()
	}{
		{"kernel", e.kernel}, {"cgroups", e.controlGroups}, {"directories", func() { e.directories(disks) }},
		{"Hadoop", e.hadoop}, {"pool", e.pool}, {"tags", e.network}, {"loopback", e.loopback}, {"GPUs", e.gpus},
	} {
		e.topic = step.topic
		step.look()
	}
	return e.Examination
}

func (e *examiner) well(format string, args ...any) {
	e.Observations = append(e.Observations, Observation{Topic: e.topic, Text: fmt.Sprintf(format, args...)})
}

func (e *examiner) fault(text, remedy string, command ...string) {
	e.Observations = append(e.Observations, Observation{Topic: e.topic, Text: text, Remedy: remedy, Command: command})
}

func (e *examiner) flaw(text, remedy string, command ...string) {
	e.fault(text, remedy, command...)
	e.Observations[len(e.Observations)-1].Tolerable = true
}

// wellUnless says that all is well, unless look has had something to say.
func (e *examiner) wellUnless(look func(), format string, args ...any) {
	before := len(e.Observations)
	look()
	if len(e.Observations) == before {
		e.well(format, args...)
	}
}

func (e *examiner) kernel() {
	host, _ := studyNetwork() // whose failure is not about the release
	e.wellUnless(func() {
		var major, minor int
		if _, err := fmt.Sscanf(host.release, "%d.%d", &major, &minor); err == nil && (major < 4 || major == 4 && minor < 18) {
			e.fault("Linux "+host.release+" is too old", "Boot Linux 4.18 or later.")
		}
		if e.privileged && len(e.config.Pool) > 0 && !sandbox.HidesProcesses() {
			e.flaw("on Linux "+host.release+" a container sees the command lines of all the host's processes", "Boot Linux 5.8 or later, or mount the host's /proc with hidepid=2.")
		}
		if e.privileged && e.config.Images.AllowsAny() && !sandbox.CanDetach() {
			e.fault(sandbox.ErrNoImages.Error(), "Boot a later kernel, or take docker and runc from yarn.nodemanager.runtime.linux.allowed-runtimes.")
		}
		for _, shell := range []string{"/bin/sh", "/bin/bash"} {
			if unix.Access(shell, unix.X_OK) != nil {
				e.fault("containers need "+shell+", which cannot be run", "Install it.")
			}
		}
	}, "Linux %s", host.release)
}

func (e *examiner) controlGroups() {
	if !e.privileged {
		return
	}
	const key = "bobbin.cgroup.root"
	root, err := cgroup.Find(e.config.CgroupRoot)
	switch {
	case errors.Is(err, cgroup.ErrUnmounted):
		e.well("this host uses only v1, so the first start mounts v2 at %s, to track containers", cgroup.OwnMount)
	case err != nil:
		e.fault(err.Error(), "Mount the whole of the hierarchy, or set "+key+" to a cgroup that is mounted.")
	case !root.Exists():
		e.fault("the cgroup "+string(root)+" does not exist", "Start the unit that holds it, or remove "+key+", or make it.", "mkdir", "-p", string(root))
	case !root.IsWritable():
		e.fault("the cgroup "+string(root)+" cannot be written", "Mount the hierarchy for writing, or set "+key+" to a delegated cgroup.")
	default:
		e.wellUnless(func() {
			for _, lack := range limit.Lacks(e.config.Limits, root, e.config.CgroupRoot != "") {
				const remedy = "Set " + key + " to a cgroup that has the controller and no process, as the packaged units do."
				if lack.Fatal {
					e.fault(lack.Text, remedy+" Or set yarn.nodemanager.resource.percentage-physical-cpu-limit to 100, and leave strict-resource-usage off.")
				} else {
					e.flaw(lack.Text, remedy)
				}
			}
		}, "containers' go beneath %s", root)
	}
}

func (e *examiner) hadoop() {
	traces, err := predecessor.Find(e.config.LocalDirs)
	switch {
	case len(traces.Dirs) == 0:
		return
	case err != nil:
		e.fault(err.Error(), "Mount /proc.")
	case len(traces.Managers) > 0:
		e.Occupied = true
		e.fault(traces.Refusal().Error(), "Drain the worker, stop that service, and keep it from starting at boot.")
	case len(traces.Containers) > 0:
		e.fault(traces.Refusal().Error(), "End them. Their applications will run them again.", killing(traces.Containers)...)
	default:
		e.well("its NodeManager has left %s, which the first start takes over", strings.Join(traces.Dirs, ", "))
	}
	if owner, err := user.LookupId(uidName(domain.UID(traces.Owner))); err == nil && traces.Owner != 0 && traces.Owner != e.config.Node.UID {
		e.flaw("Hadoop's NodeManager ran as "+owner.Username+", and Bobbin's node would not, so the way back would meet files of another account",
			"Set bobbin.node.user to "+owner.Username+".")
	}
}

func killing(pids []int) []string {
	command := []string{"kill", "-KILL"}
	for _, pid := range pids {
		command = append(command, strconv.Itoa(pid))
	}
	return command
}

const otherRange = "Set bobbin.pool.uid-range to uids that nothing else uses."

func (e *examiner) pool() {
	if len(e.config.Pool) == 0 {
		return
	}
	e.wellUnless(func() {
		if err := e.checkAccounts(); err != nil {
			e.fault(err.Error(), "Give each pool account a uid and a group of its own. "+otherRange)
			return
		}
		e.claimsOnPool()
		e.subordinateIDs()
	}, "%d uids", len(e.config.Pool))
}

func (e *examiner) claimsOnPool() {
	claims := claim.Registry{Dir: claimDir, Self: claim.Claimant{StateDir: resolved(e.config.StateDir)}}
	unclaimed := map[uint32]bool{}
	for _, account := range e.config.Pool {
		claimed, err := claims.Peek(domain.UID(account.UID))
		if err != nil {
			e.fault(err.Error(), "Each node on a host needs a pool of its own. "+otherRange)
			return
		}
		unclaimed[account.UID] = !claimed
	}
	pids, _ := proc.Find(func(pid int) bool { // the start says why not
		var stat unix.Stat_t
		return unix.Stat("/proc/"+strconv.Itoa(pid), &stat) == nil && unclaimed[stat.Uid] && proc.OwnedBy(stat.Uid)(pid)
	})
	if len(pids) > 0 && !e.running { // a running node may have claimed their uid since
		e.fault(fmt.Sprintf("the processes %v have uids of the pool, and are not Bobbin's", pids), otherRange)
	}
}

func (e *examiner) subordinateIDs() {
	host, _ := passwd.Read(os.DirFS("/")) // checkAccounts has said why not
	for _, d := range host.Delegations {
		at := slices.IndexFunc(e.config.Pool, func(a Account) bool { return d.First <= uint64(a.UID) && uint64(a.UID) <= d.Last })
		if at >= 0 && d.File == "/etc/subuid" {
			e.flaw(fmt.Sprintf("%s lets %s act as uid %d of the pool, and so read its tenant's files", d.File, d.User, e.config.Pool[at].UID), otherRange)
		}
	}
}

func (e *examiner) network() {
	c := &e.config
	if err := e.checkNetwork(); err != nil {
		e.fault(err.Error(), "Do as that says, or turn the feature off.")
	}
	if name := c.Shaping.Interface; name != "" {
		if _, err := net.InterfaceByName(name); err != nil {
			e.fault("there is no network interface "+name+" to shape", "Set yarn.nodemanager.resource.network.interface to one that \"ip link\" lists.")
		}
	}
	if c.Tagging.File == "" {
		return
	}
	e.wellUnless(func() {
		_, warnings, err := tagfile.Read(c.Tagging.File)
		if err != nil {
			e.fault(err.Error(), `Write `+c.Tagging.File+`. The least that it can hold is {"default-network-tag-id": "0x00100001"}.`)
		}
		for _, warning := range warnings {
			e.flaw(warning, "Correct the file; \"bobbin tags resolve USER\" shows what a user gets.")
		}
	}, "%s is sound", c.Tagging.File)
}

package loopback

import (
	"errors"
	"os"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/link"
	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/bpf"
	"bobbin/adapters/linux/internal/cgroup"
)

// programName tells a guard's programs from any others that a cgroup has.
const programName = "bobbin_loopback"

// places has all at which a guard may have a program.
var places = []ebpf.AttachType{
	ebpf.AttachCGroupInetEgress, ebpf.AttachCGroupInetIngress,
	ebpf.AttachCGroupInetSockCreate, ebpf.AttachCGroupInet4Connect, ebpf.AttachCGroupInet6Connect, ebpf.AttachLSMCgroup,
}

// hook is a program, and where the kernel runs it.
type hook struct {
	place   ebpf.AttachType
	program *ebpf.Program
}

// loadHooks loads all, or none.
func loadHooks(specs []*ebpf.ProgramSpec) (hooks []hook, _ error) {
	for _, spec := range specs {
		spec.Name, spec.License = programName, bpf.License
		program, err := ebpf.NewProgram(spec)
		if err != nil {
			closeHooks(hooks)
			return nil, err
		}
		hooks = append(hooks, hook{spec.AttachType, program})
	}
	return hooks, nil
}

func closeHooks(hooks []hook) {
	for _, h := range hooks {
		h.program.Close()
	}
}

// replaceHooks attaches the new ones first, so that there is no gap.
func replaceHooks(group cgroup.Group, hooks []hook) error {
	dir, err := os.Open(string(group))
	if err != nil {
		return err
	}
	defer dir.Close()
	earlier, err := attachedHooks(dir)
	defer closeHooks(earlier)
	if err != nil {
		return err
	}
	for _, h := range hooks {
		// A link would end with this process. The flag keeps the programs of the cgroups above, such as systemd's, in force.
		options := link.RawAttachProgramOptions{Target: int(dir.Fd()), Program: h.program, Attach: h.place, Flags: unix.BPF_F_ALLOW_MULTI}
		if err := link.RawAttachProgram(options); err != nil {
			return err
		}
	}
	for _, h := range earlier {
		err = errors.Join(err, link.RawDetachProgram(link.RawDetachProgramOptions{Target: int(dir.Fd()), Program: h.program, Attach: h.place}))
	}
	return err
}

// attachedHooks returns those of a guard's that a cgroup has itself. They must be closed even after a failure.
func attachedHooks(dir *os.File) (hooks []hook, _ error) {
	for _, place := range places {
		ids, err := bpf.Attached(dir, place)
		if err != nil && (place != ebpf.AttachLSMCgroup || !errors.Is(err, unix.EINVAL)) { // a kernel without that place
			return hooks, err
		}
		for _, id := range ids {
			program, err := ebpf.NewProgramFromID(id)
			if err != nil {
				return hooks, err
			}
			if info, err := program.Info(); err == nil && info.Name == programName {
				hooks = append(hooks, hook{place, program})
			} else {
				program.Close()
			}
		}
	}
	return hooks, nil
}

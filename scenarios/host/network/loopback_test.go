package network

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
	"golang.org/x/sys/unix"

	"bobbin/scenarios/internal/probe"
)

const kernelTypes = "/sys/kernel/btf/vmlinux"

// reach has the places of another's that each kind of caller must reach on a site, and what doctor must say of that.
type reach struct {
	// friend is a container that calls its submitter's other one, or the host.
	friend, stranger, account []string
	warnings                  []string
}

// Of doctor's warnings about loopback, a host gets those that apply.
const (
	accountsGetIn  = "every account of this host can reach"
	abstractShut   = "reaches no abstract socket but its own"
	abstractShared = "no way to keep one container from another's abstract sockets"
)

func (s *site) reach() reach {
	s.t.Helper()
	r := reach{friend: allPlaces, stranger: openPlaces, account: slices.Concat(openPlaces, abstractPlaces)}
	hasTypes := unix.Access(kernelTypes, unix.F_OK) == nil
	if !hasTypes {
		r.account, r.warnings = allPlaces, []string{accountsGetIn}
	}
	landlock, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	switch {
	case hasTypes && takesSecurityPrograms() && s.hasSecurityModule("bpf"):
	case errno == 0 && landlock >= 6:
		r.friend, r.warnings = slices.Concat(privatePlaces, openPlaces), append(r.warnings, abstractShut)
	default:
		r.stranger, r.warnings = slices.Concat(openPlaces, abstractPlaces), append(r.warnings, abstractShared)
	}
	s.t.Logf("this host must be warned of %q", r.warnings)
	return r
}

// takesSecurityPrograms asks by way of the library, as Bobbin does not.
var takesSecurityPrograms = sync.OnceValue(func() bool {
	_, tooOld := unix.Fsopen("", 0)
	types, _ := os.ReadFile(kernelTypes)
	if errors.Is(tooOld, unix.ENOSYS) || !bytes.Contains(types, []byte("\x00BPF_LSM_CGROUP\x00")) {
		return false
	}
	program, err := ebpf.NewProgram(&ebpf.ProgramSpec{
		Type: ebpf.LSM, AttachType: ebpf.AttachLSMMac, AttachTo: "unix_may_send", License: "GPL",
		Instructions: asm.Instructions{asm.Mov.Imm(asm.R0, 0), asm.Return()},
	})
	return err == nil && program.Close() == nil
})

func (s *site) hasSecurityModule(name string) bool {
	s.t.Helper()
	const dir = "/sys/kernel/security"
	if unix.Access(dir+"/lsm", unix.F_OK) != nil {
		must(s.t, unix.Mount("securityfs", dir, "securityfs", unix.MS_RDONLY, ""))
		defer func() { must(s.t, unix.Unmount(dir, 0)) }()
	}
	modules, err := os.ReadFile(dir + "/lsm")
	must(s.t, err)
	return strings.Contains(string(modules), name)
}

func TestWhatAJobBindsToLoopbackIsItsSubmitters(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ killed, withoutTypes bool }{
		"with the node up":        {},
		"with the node killed":    {killed: true},
		"on a kernel without BTF": {withoutTypes: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newLoopbackSite(t)
			s.addAccounts("alice", "bob", "service")
			if c.withoutTypes {
				must(t, unix.Mount("none", filepath.Dir(kernelTypes), "tmpfs", unix.MS_RDONLY, ""))
			}
			want := s.reach()
			s.wantDoctorToWarn(want.warnings)
			s.start(s.asAccount("service", s.sockets("serve", "host", hostsPort)))
			running := s.startWorkload(
				application{User: "alice", Command: s.sockets("serve", "alice", alicesPort)},
				s.caller("alice", "sibling", alicesPort, allPlaces...), s.caller("alice", "alice", hostsPort, allPlaces...),
				s.caller("bob", "stranger", alicesPort, want.stranger...), s.caller("bob", "bob", hostsPort, allPlaces...))
			s.awaitNotes("serve", "host", hostsPort, "serving")
			running.await("alice's server to hear itself", func() bool {
				notes, _ := os.ReadFile(s.notes("serve", "alice", alicesPort))
				return strings.Contains(string(notes), "abstract-datagram hears alice")
			})
			s.awaitCallers("sibling", "alice", "stranger", "bob")
			s.callFromHost("alice", "owner", allPlaces) // whose first connection waits until the node has found the account
			if c.killed {
				running.signal(syscall.SIGKILL).endsWith(killed)
			}

			refusals := s.callInTurn("stranger", alicesPort)
			s.callFromHost("bob", "account", want.account)
			s.callInTurn("sibling", alicesPort)
			s.callFromHost("root", "root", allPlaces)
			s.wantHeard("alice", alicesPort, "root", allPlaces...)
			for caller, places := range map[string][]string{"stranger": want.stranger, "account": want.account, "sibling": want.friend, "owner": allPlaces} {
				s.wantHeard("alice", alicesPort, caller, places...)
			}
			for _, place := range []string{"tcp4", "tcp4-other", "tcp6", "tcp6-mapped"} {
				if !strings.Contains(refusals, place+" refuses") {
					t.Errorf("%s leaves the stranger to wait:\n%s", place, refusals)
				}
			}

			for _, name := range []string{"alice", "bob"} {
				s.callInTurn(name, hostsPort)
				s.wantHeard("host", hostsPort, name, want.friend...)
			}
		})
	}
}

func (s *site) callFromHost(account, name string, patient []string) {
	s.t.Helper()
	s.start(s.asAccount(account, s.sockets("call", name, alicesPort, patient...)))
	s.awaitNotes("call", name, alicesPort, "called")
}

func (s *site) wantDoctorToWarn(want []string) {
	s.t.Helper()
	doctor := s.startBobbin("doctor")
	probe.Await(s.t, "doctor to end", doctor.HasExited)
	told := strings.Join(strings.Fields(doctor.String()), " ")
	for warning, wanted := range map[string]bool{
		accountsGetIn: slices.Contains(want, accountsGetIn), abstractShut: slices.Contains(want, abstractShut),
		abstractShared: slices.Contains(want, abstractShared), "out of other submitters' reach": len(want) == 0,
	} {
		if strings.Contains(told, warning) != wanted {
			s.t.Errorf("doctor must say %q: %v\n%s", warning, wanted, doctor)
		}
	}
	if left := probe.CgroupsBeneath(s.Cgroup); !slices.Equal(left, []string{s.commandsCgroup()}) {
		s.t.Errorf("doctor has left the cgroups %v", left)
	}
}

// A submitter has another uid on each node of a host.
func TestLoopbackFollowsTheSubmitterFromNodeToNode(t *testing.T) {
	s := newLoopbackSite(t)
	want := s.reach()
	s.settings[uidRange] = fmt.Sprintf("%d-%[1]d", s.FirstUID)
	s.startBobbin("run", "--user", "alice", "--", "sh", "-c", s.sockets("serve", "alice", alicesPort))
	s.awaitNotes("serve", "alice", alicesPort, "serving")

	s.settings[uidRange] = fmt.Sprintf("%d-%[1]d", s.FirstUID+1)
	call := func(user, name string, patient []string) {
		s.startWorkload(application{User: user, Command: s.sockets("call", name, alicesPort, patient...)}).endsWith(0)
	}
	call("alice", "before", allPlaces)
	call("bob", "stranger", want.stranger)
	call("alice", "after", allPlaces)
	s.settings["bobbin.container.private-loopback"] = "false"
	s.tool("61000 62000", "tee", "/proc/sys/net/ipv4/ip_local_port_range") // since alice's server has answered this uid at the usual ones
	call("bob", "unguarded", want.account)                                 // which is like an account of the host's

	s.callFromHost("root", "root", allPlaces)
	s.wantHeard("alice", alicesPort, "root", allPlaces...)
	for caller, places := range map[string][]string{"before": want.friend, "stranger": want.stranger, "unguarded": want.account, "after": want.friend} {
		s.wantHeard("alice", alicesPort, caller, places...)
	}
}

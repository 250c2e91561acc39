package network

import (
	_ "embed"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"bobbin/scenarios/internal/probe"
)

//go:embed testdata/sockets.py
var socketsProgram []byte

// These are the places of that program's.
var (
	privatePlaces = strings.Fields("tcp4 tcp4-other tcp4-by-zeros tcp6 tcp6-mapped udp4 udp6 udp6-mapped")
	openPlaces    = strings.Fields("tcp4-wildcard tcp6-wildcard udp4-wildcard udp6-wildcard tcp4-routable tcp6-routable udp4-routable")
	allPlaces     = slices.Concat(privatePlaces, openPlaces)
)

const (
	abstract              = "abstract"
	alicesPort, hostsPort = 7100, 7200
)

func newLoopbackSite(t *testing.T) *site {
	t.Helper()
	s := openSite(t, false)
	s.settings[tagging] = "false"
	s.tool("", "ip", "address", "add", "192.0.2.1/32", "dev", "lo")
	s.tool("", "ip", "address", "add", "2001:db8::1/128", "dev", "lo", "nodad")
	must(t, os.Chmod(s.path("shared"), 0o777))
	must(t, os.WriteFile(s.path("shared/sockets.py"), socketsProgram, 0o644))
	return s
}

// sockets is shell code that runs the program. Its output goes to a file, which outlives the node.
func (s *site) sockets(role, name string, port int, patient ...string) string {
	return fmt.Sprintf("/usr/bin/python3 -IS %s %s %s %d %s >%s 2>&1\n", s.path("shared/sockets.py"), role, name, port, strings.Join(patient, " "), s.notes(role, name, port))
}

func (s *site) notes(role, name string, port int) string {
	return s.path(fmt.Sprintf("shared/%s-%s-%d", role, name, port))
}

// awaitNotes returns the program's output once that has a word.
func (s *site) awaitNotes(role, name string, port int, word string) (notes string) {
	s.t.Helper()
	probe.Await(s.t, fmt.Sprintf("%s to have %s", name, word), func() bool {
		content, _ := os.ReadFile(s.notes(role, name, port))
		notes = string(content)
		return strings.Contains(notes, word) || strings.Contains(notes, "Traceback")
	})
	if strings.Contains(notes, "Traceback") {
		s.t.Fatalf("%s failed:\n%s", name, notes)
	}
	return notes
}

// callInTurn has a container that waits for its turn call a server.
func (s *site) callInTurn(name string, port int) string {
	s.t.Helper()
	s.allow(name)
	return s.awaitNotes("call", name, port, "called")
}

func (s *site) caller(user, name string, port int, patient ...string) application {
	return application{User: user, Command: ": >" + s.path("shared/waiting-"+name) + "\n" + s.pauseUntil(name) + s.sockets("call", name, port, patient...)}
}

func (s *site) awaitCallers(names ...string) {
	s.t.Helper()
	for _, name := range names {
		probe.Await(s.t, name+" to start", func() bool { return unix.Access(s.path("shared/waiting-"+name), unix.F_OK) == nil })
	}
}

func (s *site) wantHeard(notes, caller string, want ...string) {
	s.t.Helper()
	for _, place := range allPlaces {
		if heard := strings.Contains(notes, fmt.Sprintf("\n%s hears %s\n", place, caller)); heard != slices.Contains(want, place) {
			s.t.Errorf("%s hears %s: %v", place, caller, heard)
		}
	}
}

func canScopeSockets() bool {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return errno == 0 && version >= 6
}

func TestWhatAJobBindsToLoopbackIsItsSubmitters(t *testing.T) {
	t.Parallel()
	for _, node := range []string{"up", "killed"} {
		t.Run("with the node "+node, func(t *testing.T) {
			s := newLoopbackSite(t)
			s.start(s.command("/bin/sh", "-c", "exec "+s.sockets("serve", "host", hostsPort)))
			running := s.startWorkload(
				application{User: "alice", Command: s.sockets("serve", "alice", alicesPort)},
				s.caller("alice", "sibling", alicesPort, allPlaces...), s.caller("alice", "alice", hostsPort, allPlaces...),
				s.caller("bob", "stranger", alicesPort, openPlaces...), s.caller("bob", "bob", hostsPort, allPlaces...))
			s.awaitNotes("serve", "host", hostsPort, "serving")
			s.awaitNotes("serve", "alice", alicesPort, abstract+" hears alice")
			s.awaitCallers("sibling", "alice", "stranger", "bob")
			if node == "killed" {
				running.signal(syscall.SIGKILL).endsWith(killed)
			}

			refusals := s.callInTurn("stranger", alicesPort)
			s.callInTurn("sibling", alicesPort) // whose answers come after whatever the stranger has sent
			s.tool("", "sh", "-c", s.sockets("call", "root", alicesPort, append(allPlaces, abstract)...))
			notes := s.awaitNotes("serve", "alice", alicesPort, abstract+" hears root")
			s.wantHeard(notes, "stranger", openPlaces...)
			s.wantHeard(notes, "sibling", allPlaces...)
			s.wantHeard(notes, "root", allPlaces...)
			if heard := strings.Contains(notes, abstract+" hears stranger"); heard == canScopeSockets() {
				t.Errorf("the abstract socket hears the stranger: %v", heard)
			}
			for _, place := range []string{"tcp4", "tcp4-other", "tcp6", "tcp6-mapped"} {
				if !strings.Contains(refusals, place+" refuses") {
					t.Errorf("%s leaves the stranger to wait:\n%s", place, refusals)
				}
			}

			for _, name := range []string{"alice", "bob"} {
				s.callInTurn(name, hostsPort)
				s.wantHeard(s.awaitNotes("serve", "host", hostsPort, "udp4-routable hears "+name), name, allPlaces...)
			}
		})
	}
}

// A submitter has another uid on each node of a host.
func TestLoopbackFollowsTheSubmitterFromNodeToNode(t *testing.T) {
	s := newLoopbackSite(t)
	s.settings["bobbin.pool.uid-range"] = fmt.Sprintf("%d-%[1]d", s.FirstUID)
	s.startBobbin("run", "--user", "alice", "--", "sh", "-c", s.sockets("serve", "alice", alicesPort))
	s.awaitNotes("serve", "alice", alicesPort, "serving")

	s.settings["bobbin.pool.uid-range"] = fmt.Sprintf("%d-%[1]d", s.FirstUID+1)
	s.startWorkload(application{User: "alice", Command: s.sockets("call", "before", alicesPort, allPlaces...)}).endsWith(0)
	s.startWorkload(application{User: "bob", Command: s.sockets("call", "stranger", alicesPort, openPlaces...)}).endsWith(0)
	s.startWorkload(application{User: "alice", Command: s.sockets("call", "after", alicesPort, allPlaces...)}).endsWith(0)
	s.settings["bobbin.container.private-loopback"] = "false"
	s.startWorkload(application{User: "bob", Command: s.sockets("call", "unguarded", alicesPort, allPlaces...)}).endsWith(0)

	notes := s.awaitNotes("serve", "alice", alicesPort, "udp4-routable hears unguarded")
	s.wantHeard(notes, "stranger", openPlaces...)
	for _, name := range []string{"before", "after", "unguarded"} {
		s.wantHeard(notes, name, allPlaces...)
	}
}

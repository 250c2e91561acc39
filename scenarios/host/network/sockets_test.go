package network

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"bobbin/scenarios/internal/probe"
)

//go:embed testdata/sockets.py
var socketsProgram []byte

// These are the places of that program's.
var (
	privatePlaces  = strings.Fields("tcp4 tcp4-other tcp4-by-zeros tcp4-with-options tcp6 tcp6-mapped udp4 udp4-unconnected udp6 udp6-unconnected udp6-mapped")
	openPlaces     = strings.Fields("tcp4-wildcard tcp6-wildcard udp4-wildcard udp6-wildcard tcp4-routable tcp6-routable udp4-routable file")
	abstractPlaces = strings.Fields("abstract abstract-datagram")
	allPlaces      = slices.Concat(privatePlaces, openPlaces, abstractPlaces)
)

const alicesPort, hostsPort = 7100, 7200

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

// addAccounts gives each name a uid from the end of the plot, in the site's own /etc/passwd.
func (s *site) addAccounts(names ...string) {
	s.t.Helper()
	accounts := "root:x:0:0::/:/bin/sh\n"
	for i, name := range names {
		accounts += fmt.Sprintf("%s:x:%d:%[2]d::/:/bin/sh\n", name, s.LastUID-i)
	}
	must(s.t, os.WriteFile(s.path("passwd"), []byte(accounts), 0o644))
	must(s.t, unix.Mount(s.path("passwd"), "/etc/passwd", "", unix.MS_BIND, ""))
	s.settings[uidRange] = fmt.Sprintf("%d-%d", s.FirstUID, s.LastUID-len(names))
}

// asAccount prepares shell code of one command, outside any container.
func (s *site) asAccount(name, code string) *exec.Cmd {
	return s.command("/bin/sh", "-c", "exec setpriv --reuid "+name+" "+code)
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
	probe.Await(s.t, fmt.Sprintf("%s to have %q", name, word), func() bool {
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

// wantHeard must follow the same check of a later caller that is heard everywhere, since only that shows a datagram to be lost.
func (s *site) wantHeard(server string, port int, caller string, want ...string) {
	s.t.Helper()
	var notes string
	for _, place := range want {
		notes = s.awaitNotes("serve", server, port, fmt.Sprintf("\n%s hears %s\n", place, caller))
	}
	for _, place := range allPlaces {
		if heard := strings.Contains(notes, fmt.Sprintf("\n%s hears %s\n", place, caller)); heard != slices.Contains(want, place) {
			s.t.Errorf("%s hears %s: %v", place, caller, heard)
		}
	}
}

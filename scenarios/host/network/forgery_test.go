package network

import (
	_ "embed"
	"strconv"
	"strings"
	"testing"
)

//go:embed testdata/shared_ports.py
var sharedPortsProgram string

func TestAnAccountThatSharesRootsPortCannotSendAsRoot(t *testing.T) {
	const udp4, udp6 = alicesPort + 6, alicesPort + 8
	s := newLoopbackSite(t)
	s.addAccounts("bob")
	isGuarded := len(s.reach().account) < len(allPlaces)
	s.startWorkload(application{User: "alice", Command: s.sockets("serve", "alice", alicesPort)})
	s.awaitNotes("serve", "alice", alicesPort, "serving")

	s.tool(sharedPortsProgram, "/usr/bin/python3", "-IS", "-", strconv.Itoa(s.LastUID), strconv.Itoa(udp4), strconv.Itoa(udp6))

	var notes string
	for _, sent := range []string{"udp4 hears root-beside-root", "udp4 hears root-on-a-privileged-port", "udp6 hears root-alone"} { // which come last
		notes = s.awaitNotes("serve", "alice", alicesPort, sent)
	}
	if forged := strings.Count(notes, "forged"); isGuarded && forged != 0 || !isGuarded && forged != 4 {
		t.Errorf("with the host's accounts kept out (%v), alice's server has heard:\n%s", isGuarded, notes)
	}
}

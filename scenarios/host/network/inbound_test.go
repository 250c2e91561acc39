package network

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"bobbin/scenarios/internal/probe"
)

// greeter is a container that greets whoever connects to its port, on any address.
func (s *site) greeter(user string, port int) application {
	return application{User: user, Command: fmt.Sprintf(`/usr/bin/python3 -IS -c '
import socket
server = socket.create_server(("", %d))
print("greeting", flush=True)
while True:
    server.accept()[0].sendall(b"%s\n")'`, port, user)}
}

// neighbour starts a process in a network namespace of its own, with a wire to the site, and returns its pid.
func (s *site) neighbour() string {
	s.t.Helper()
	p := s.start(s.command("/usr/bin/unshare", "--net", "sleep", "infinity"))
	pid := fmt.Sprint(p.cmd.Process.Pid)
	probe.Await(s.t, "its namespace", func() bool {
		name, _ := os.ReadFile("/proc/" + pid + "/comm")
		return string(name) == "sleep\n"
	})
	s.tool("link add near type veth peer name far netns "+pid+"\naddress add 192.0.2.1/24 dev near\nlink set near up\n", "ip", "-batch", "-")
	s.tool("address add 192.0.2.2/24 dev far\nlink set far up\n", "nsenter", "--net", "--target", pid, "ip", "-batch", "-")
	return pid
}

func TestRulesSayWhichTagMayServeOtherHosts(t *testing.T) {
	const alices, bobs = 7001, 7002
	s := newSite(t) // whose class ids, if it has them, sort only what is sent
	far := s.neighbour()
	s.startWorkload(s.greeter("alice", alices), s.greeter("bob", bobs)).awaitWords("greeting", 2)
	greetings := func() string {
		script := fmt.Sprintf("for port in %d %d; do head -n 1 </dev/tcp/192.0.2.1/$port || echo refused; done 2>/dev/null", alices, bobs)
		return strings.Join(strings.Fields(s.tool(script, "nsenter", "--net", "--target", far, "bash")), " ")
	}

	s.loadStarterRules(nftables)
	if got := greetings(); got != "alice bob" {
		t.Errorf("the starter rules enforce nothing, but the neighbour gets %q", got)
	}
	s.tool("add rule inet bobbin to_tag_"+groupTag+" iifname near tcp flags syn reject with tcp reset\n", nftables.loader...)
	if got := greetings(); got != "alice refused" {
		t.Errorf("bob's tag may not serve it, and the neighbour gets %q", got)
	}
}

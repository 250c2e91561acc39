package linux

import (
	"fmt"
	"net"
	"net/netip"
	"os/exec"
	"testing"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/adapters/linux/internal/peer"
	"bobbin/domain"
	"bobbin/ports"
)

// callerOf has run start a script that connects, and returns who the host says that it is.
func (r *rig) callerOf(run func(script string)) ports.Caller {
	r.t.Helper()
	server, client := r.connectionOf(run)
	caller, err := r.Caller(r.t.Context(), server, client)
	must(r.t, err)
	return caller
}

func (r *rig) connectionOf(run func(script string)) (server, client netip.AddrPort) {
	r.t.Helper()
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(r.t, err)
	defer listener.Close()
	server = listener.Addr().(*net.TCPAddr).AddrPort()
	run(fmt.Sprint("exec 3<>/dev/tcp/127.0.0.1/", server.Port()))
	connection, err := listener.Accept()
	must(r.t, err)
	r.t.Cleanup(func() { connection.Close() })
	return server, connection.RemoteAddr().(*net.TCPAddr).AddrPort()
}

func (r *rig) inContainerOf(tenant domain.Tenant) func(string) {
	return func(script string) { r.start(tenant, script) }
}

func (r *rig) outsideAs(uid uint32) func(string) {
	return func(script string) {
		command := linuxtest.As(uid, exec.CommandContext(r.t.Context(), "bash", "-c", script+"; exec sleep infinity"))
		must(r.t, command.Start())
		r.t.Cleanup(func() { _ = command.Wait() })
	}
}

func TestAContainerIsKnownByItsSocketInEveryMode(t *testing.T) {
	t.Parallel()
	withOwnAccounts(t, func(t *testing.T) {
		alices, bobs, nobodys := ports.Caller{Contained: true, Submitter: "alice"}, ports.Caller{Contained: true, Submitter: "bob"}, ports.Caller{Contained: true}
		for name, mode := range map[string]struct {
			adjust func(*rig)
			// byAccount is who a socket of alice's account is whose cgroup says nothing.
			byAccount ports.Caller
		}{"pool": {func(*rig) {}, alices}, "shared": {withoutPool, nobodys}, "local user": {asLocalUser, nobodys}, "own": {asSubmitter, alices}} {
			t.Run(name, func(t *testing.T) {
				r := openRig(t, mode.adjust)
				equal(t, "alice's container", r.callerOf(r.inContainerOf(r.alice)), alices)
				r.open()
				equal(t, "bob's container", r.callerOf(r.inContainerOf(r.bob)), bobs)
				equal(t, "root", r.callerOf(r.outsideAs(0)), ports.Caller{})
				equal(t, "a stranger", r.callerOf(r.outsideAs(r.id(teamID))), ports.Caller{})
				caller, err := r.warden.OwnerOf(t.Context(), peer.Socket{UID: ownerOf(t, r.path("local1/usercache/alice"))})
				must(t, err)
				equal(t, "her account", caller, mode.byAccount)
			})
		}
	})
}

func TestOnlyAnApplicationsContainersCallFromIt(t *testing.T) {
	t.Parallel()
	withOwnAccounts(t, func(t *testing.T) {
		for name, adjust := range map[string]func(*rig){"pool": func(*rig) {}, "shared": withoutPool, "own": asSubmitter} {
			t.Run(name, func(t *testing.T) {
				r := openRig(t, adjust)
				var app domain.AppID
				server, client := r.connectionOf(func(script string) { app = r.start(r.alice, script).Container.App() })
				callsFrom := func(app domain.AppID) bool {
					own, err := r.CallsFrom(t.Context(), app, server, client)
					must(t, err)
					return own
				}
				equal(t, "its container", callsFrom(app), true)
				equal(t, "another application's", callsFrom(domain.AppID{Cluster: app.Cluster, Seq: app.Seq + 1}), false)

				account := ownerOf(t, r.path("local1/usercache/alice"))
				for uid, want := range map[uint32]bool{account: true, 0: false, r.id(teamID): false} {
					own, err := r.warden.IsOf(peer.Socket{UID: uid}, app)
					must(t, err)
					equal(t, fmt.Sprint("uid ", uid, ", where the kernel tells no cgroup"), own, want)
				}
				server, client = r.connectionOf(r.outsideAs(0))
				equal(t, "root", callsFrom(app), false)
			})
		}
	})
}

package web

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"time"

	"bobbin/adapters/control"
	"bobbin/domain"
	"bobbin/ports"
)

var logRoutes = []string{
	stdout, "/ws/v1/node/containers/" + running + "/logs", "/ws/v1/node/containerlogs/" + running + "/stdout",
	"/node/containerlogs/" + running + "/bob", "/node/containerlogs/" + running + "/bob/stdout",
}

func TestLogsAreForTheOwnerViewersAndAdmins(t *testing.T) {
	r := start(t, restricted)
	for user, status := range map[string]int{
		"alice": 200, "dave": 200, "erin": 200, "root": 200, "frank": 200, "bob": 403, "team": 403, "": 403, "unlucky": 503,
	} {
		for _, route := range logRoutes {
			r.get(route + "?user.name=" + user).want(status)
		}
	}
	start(t).get(stdout + "?user.name=bob").want(200)
}

func TestAnACLIsUsersThenGroups(t *testing.T) {
	for admins, status := range map[string]int{"*": 200, " *": 200, "x, y": 403, "x,bob": 200, " root": 200, "root": 403, " ": 403, "": 403, "x,*": 403} {
		r := start(t, restricted, func(o *Options, _ *Sources) { o.Access.Admins = admins })
		if got := r.get(stdout + "?user.name=bob"); got.status != status {
			t.Errorf("with the admins %q, bob gets %d, want %d", admins, got.status, status)
		}
	}
}

func TestDiagnosticsAndFileNamesAreGuardedLikeLogs(t *testing.T) {
	r := start(t, restricted)
	for _, route := range []string{"/ws/v1/node/containers", "/ws/v1/node/containers/" + exited} {
		r.get(route+"?user.name=alice").want(200, "end of stderr", "stdout")
		r.get(route+"?user.name=bob").want(200, exited).lacks("end of stderr", "stdout")
	}
	r = start(t, restricted, func(o *Options, _ *Sources) { o.Access.FilterLists = true })
	for _, route := range []string{"/ws/v1/node/containers", "/ws/v1/node/apps", "/node"} {
		r.get(route+"?user.name=erin").want(200, running)
		r.get(route + "?user.name=bob").want(200).lacks("1700000000000")
	}
}

func TestOnAKerberizedClusterAClaimedNameReadsNothing(t *testing.T) {
	r := start(t, func(o *Options, _ *Sources) { o.Authentication.NeedProof = true })
	cookie := r.get("/ws/v1/node/info?user.name=alice").want(200).cookie()
	for _, route := range logRoutes {
		r.get(route).want(403, "proved their names")
		r.get(route + "?user.name=alice").want(403)
		r.get(route, cookie).want(403)
	}
	r.get("/ws/v1/node/containers?user.name=alice").want(200).lacks("end of stderr")
}

func TestANameCanBeRequiredAndIsThenRemembered(t *testing.T) {
	r := start(t, restricted, func(o *Options, _ *Sources) { o.Authentication.NeedName = true })
	r.get("/ws/v1/node/info").want(401, "user.name")
	r.get(stdout, r.get("/node?user.name=alice").cookie()).want(200)
	r.get(stdout, r.get("/node?user.name=zo%C3%AB").cookie()).want(403, "zoë")
	r.get("/node?user.name=bob%26u%3Dalice").wantHeader("Set-Cookie", "")
}

func ticket(user string) string { return "Authorization: Negotiate " + user }

func TestNegotiationGivesACookieThatCannotBeForged(t *testing.T) {
	shared := func(_ *Options, s *Sources) { s.CookieSecret = []byte("shared") }
	r := start(t, restricted, shared, func(_ *Options, s *Sources) {
		s.Negotiator = func(_ context.Context, authorization string) (Proof, error) {
			user := strings.TrimPrefix(authorization, "Negotiate ")
			if user == "stale" {
				return Proof{}, errors.New("clock skew")
			}
			return Proof{User: user, Principal: user + "@REALM", Reply: "Negotiate bWU="}, nil
		}
	})
	r.get(stdout+"?user.name=alice").want(401).wantHeader("WWW-Authenticate", "Negotiate")
	r.get(stdout, ticket("stale")).want(403, "was refused").wantHeader("Set-Cookie", "")
	alices := r.get(stdout, ticket("alice")).want(200).wantHeader("WWW-Authenticate", "Negotiate bWU=").cookie()
	r.get(stdout, alices).want(200)
	bobs := r.get(stdout, ticket("bob")).want(403).cookie()
	r.get(stdout+"?user.name=alice", bobs).want(403)
	r.get(stdout, strings.ReplaceAll(bobs, "bob", "alice")).want(401)
	r.get(stdout, start(t, shared).get("/node?user.name=alice").cookie()).want(401)
}

func TestACookieEndsWhenIdleOrOld(t *testing.T) {
	now := time.Unix(1_700_000_000, 0)
	c := newCookies(Authentication{CookieValidity: 25 * time.Minute, CookieIdle: 10 * time.Minute}, nil)
	c.now = func() time.Time { return now }
	use := func(after time.Duration, earlier *httptest.ResponseRecorder) (string, *httptest.ResponseRecorder) {
		now = now.Add(after)
		w := httptest.NewRecorder()
		return c.resume(w, &http.Request{Header: http.Header{"Cookie": earlier.Header()["Set-Cookie"]}}, bySimple).user, w
	}
	first := httptest.NewRecorder()
	c.begin(first, &http.Request{}, login{identity: identity{user: "alice"}, principal: "alice", kind: bySimple})
	fresh, second := use(9*time.Minute, first)
	idle, _ := use(9*time.Minute, first)
	renewed, third := use(0, second)
	old, _ := use(9*time.Minute, third)
	if fresh != "alice" || idle != "" || renewed != "alice" || old != "" {
		t.Errorf("fresh: %q, idle: %q, renewed: %q, old: %q", fresh, idle, renewed, old)
	}
}

func TestABrowserWithoutANameIsAskedForOne(t *testing.T) {
	r := start(t, restricted)
	page := "/node/containerlogs/" + running + "/alice"
	r.get(page).want(403, `<input name="user.name"`)
	r.get(page+"?user.name=bob").want(403, "may not").lacks(`name="user.name"`)
}

// told is a host that says the same of every caller.
type told struct {
	caller ports.Caller
	err    error
}

func (told) CallsFrom(context.Context, domain.AppID, netip.AddrPort, netip.AddrPort) (bool, error) {
	return false, nil
}

func (t told) Caller(context.Context, netip.AddrPort, netip.AddrPort) (ports.Caller, error) {
	return t.caller, t.err
}

func trustingClients(o *Options, _ *Sources) { o.Access.TrustClients = true }

// logIn returns the cookie that one of Hadoop's clients gets under an account.
func (r *rig) logIn(account string) string {
	w := httptest.NewRecorder()
	r.answer(w, httptest.NewRequestWithContext(r.t.Context(), http.MethodOptions, stdout+"?user.name="+url.QueryEscape(account), nil))
	cookie, _, _ := strings.Cut(w.Header().Get("Set-Cookie"), ";")
	return "Cookie: " + cookie
}

func TestAContainerIsItsSubmitterAndOneThatCannotBeToldIsAnonymous(t *testing.T) {
	for host, status := range map[told]int{
		{caller: ports.Caller{Contained: true, Submitter: "alice"}}: 200,
		{caller: ports.Caller{Contained: true, Submitter: "bob"}}:   403,
		{caller: ports.Caller{Contained: true}}:                     403,
		{err: errors.New("gone")}:                                   403,
	} {
		r := start(t, restricted, trustingClients, func(_ *Options, s *Sources) { s.Callers = host })
		r.get(stdout+"?user.name=carol").want(status).wantHeader("Set-Cookie", "")
		r.get(stdout, r.logIn("root")).want(status)
	}
}

func TestYarnLogsReadsForAUserThatItDoesNotName(t *testing.T) {
	noAdmins := func(o *Options, _ *Sources) { o.Access.Admins = "" }
	r := start(t, restricted, noAdmins, trustingClients)
	r.change(func(report *control.Report) {
		for _, user := range []string{"bob", "root", `CORP\jdoe`} {
			app := report.Inventory.Apps[0]
			app.ID, app.Tenant.User = idOf(foreign).App(), user
			report.Inventory.Apps = append(report.Inventory.Apps, app)
		}
	})
	for account, status := range map[string]int{"alice": 200, "root": 200, "jenkins": 200, `CORP\ci`: 200, "bob": 403, `CORP\jdoe`: 403} {
		for _, route := range logRoutes[:3] {
			r.get(route, r.logIn(account)).want(status)
		}
	}
	r.get(logRoutes[4], r.logIn("root")).want(403)
	r.get("/ws/v1/node/containers", r.logIn("root")).want(200).lacks("end of stderr")
	r.get(stdout, r.get(stdout+"?user.name=root").want(403).cookie()).want(403)

	r = start(t, restricted, noAdmins)
	r.get(stdout, r.logIn("root")).want(403, "-Duser.name=NAME")
	r = start(t, restricted, noAdmins, trustingClients, func(o *Options, _ *Sources) { o.Authentication.NeedProof = true })
	r.get(stdout, r.logIn("root")).want(403)
}

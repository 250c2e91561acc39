package web

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"bobbin/adapters/control"
	"bobbin/domain"
)

// Authentication says how callers make themselves known, and how long they then stay so.
type Authentication struct {
	// NeedName refuses callers who give no user.name. A [Negotiator] always needs a ticket.
	NeedName bool
	// NeedProof makes a caller anonymous unless a [Negotiator] vouches for it, and keeps all logs from the anonymous.
	NeedProof bool
	// CookieValidity is a cookie's whole life, and CookieIdle, unless zero, how long it may go unused.
	CookieValidity, CookieIdle time.Duration
	CookieDomain               string
	PersistentCookies          bool
	// Exempt lists those of the [MonitoringRoutes] that a [Negotiator] does not guard.
	Exempt []string
}

// Proof is the outcome of a negotiation.
type Proof struct {
	// User is the short name of Principal.
	User, Principal string
	// Reply, unless empty, is the value of WWW-Authenticate that proves the server to the caller.
	Reply string
}

// Negotiator checks the value of an Authorization header. Its error is only for the log.
type Negotiator func(ctx context.Context, authorization string) (Proof, error)

// The kinds of login, as Hadoop's cookie names them.
const (
	bySimple   = "simple"
	byKerberos = "kerberos"
)

// identify returns "" for an anonymous caller who may go on.
func (s *Server) identify(w http.ResponseWriter, r *http.Request) (string, error) {
	options := &s.options.Authentication
	if s.sources.Negotiator != nil {
		if slices.Contains(options.Exempt, r.URL.Path) && slices.Contains(MonitoringRoutes(), r.URL.Path) && r.Header.Get("Authorization") == "" {
			return s.cookies.resume(w, r, byKerberos), nil
		}
		return s.negotiate(w, r)
	}
	if submitter, settled := s.identifyContainer(r); settled {
		return submitter, nil
	}
	user := r.URL.Query().Get("user.name")
	if user != "" {
		s.cookies.begin(w, r, login{user: user, principal: user, kind: bySimple})
	} else if user = s.cookies.resume(w, r, bySimple); user == "" && options.NeedName {
		w.Header().Set("WWW-Authenticate", "PseudoAuth")
		return "", problem(http.StatusUnauthorized, "This node needs your name: add ?user.name=NAME")
	}
	if options.NeedProof {
		return "", nil
	}
	return user, nil
}

// identifyContainer settles who a caller with a pool uid is, whatever it claims. One that might be a container is anonymous.
func (s *Server) identifyContainer(r *http.Request) (submitter string, settled bool) {
	own, isTCP := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	if s.sources.PeerOwner == nil || s.options.Access.Open() || !isTCP || err != nil || r.URL.Path == healthRoute {
		return "", false
	}
	uid, local, err := s.sources.PeerOwner(own.AddrPort(), peer)
	if err == nil && (!local || uid == 0) {
		return "", false
	}
	var report control.Report
	if err == nil {
		report, err = s.sources.Reports.Report(r.Context(), domain.Subject{})
	}
	if err != nil {
		s.sources.Log.Warn("cannot tell whether a web caller is a container, so it is anonymous", "from", r.RemoteAddr, "cause", err)
		return "", true
	}
	for _, lease := range report.Inventory.Leases {
		if lease.Tenant.UID == uid {
			return lease.Tenant.User, true
		}
	}
	return "", false
}

func (s *Server) negotiate(w http.ResponseWriter, r *http.Request) (string, error) {
	authorization := r.Header.Get("Authorization")
	if scheme, _, _ := strings.Cut(authorization, " "); !strings.EqualFold(scheme, "Negotiate") {
		if user := s.cookies.resume(w, r, byKerberos); user != "" {
			return user, nil
		}
		w.Header().Set("WWW-Authenticate", "Negotiate")
		return "", problem(http.StatusUnauthorized, "This node needs a Kerberos ticket, by SPNEGO")
	}
	proof, err := s.sources.Negotiator(r.Context(), authorization)
	if err != nil {
		s.sources.Log.Warn("a web caller's ticket was refused", "from", r.RemoteAddr, "cause", err)
		return "", problem(http.StatusForbidden, "Your Kerberos ticket was refused; the node's log says why")
	}
	if proof.Reply != "" {
		w.Header().Set("WWW-Authenticate", proof.Reply)
	}
	s.cookies.begin(w, r, login{user: proof.User, principal: proof.Principal, kind: byKerberos})
	return proof.User, nil
}

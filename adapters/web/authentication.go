package web

import (
	"context"
	"encoding/base64"
	"net/http"
	"strings"
	"time"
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
}

// Proof is the outcome of a negotiation.
type Proof struct {
	Principal string
	// User is the principal's short name.
	User string
	// Reply, unless empty, proves the server to the caller.
	Reply []byte
}

// Negotiator checks the token of an "Authorization: Negotiate" header.
type Negotiator func(ctx context.Context, token []byte) (Proof, error)

// The kinds of login, as Hadoop's cookie names them.
const (
	bySimple   = "simple"
	byKerberos = "kerberos"
)

// identify returns "" for an anonymous caller who may go on.
func (s *Server) identify(w http.ResponseWriter, r *http.Request) (string, error) {
	if s.sources.Negotiator != nil {
		return s.negotiate(w, r)
	}
	options := &s.options.Authentication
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

func (s *Server) negotiate(w http.ResponseWriter, r *http.Request) (string, error) {
	scheme, encoded, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Negotiate") {
		if user := s.cookies.resume(w, r, byKerberos); user != "" {
			return user, nil
		}
		w.Header().Set("WWW-Authenticate", "Negotiate")
		return "", problem(http.StatusUnauthorized, "This node needs a Kerberos ticket, by SPNEGO")
	}
	var proof Proof
	token, err := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded))
	if err == nil {
		proof, err = s.sources.Negotiator(r.Context(), token)
	}
	if err != nil {
		s.sources.Log.Warn("a web caller's ticket was refused", "from", r.RemoteAddr, "cause", err)
		return "", problem(http.StatusForbidden, "Your Kerberos ticket was refused: %v", err)
	}
	if len(proof.Reply) > 0 {
		w.Header().Set("WWW-Authenticate", "Negotiate "+base64.StdEncoding.EncodeToString(proof.Reply))
	}
	s.cookies.begin(w, r, login{user: proof.User, principal: proof.Principal, kind: byKerberos})
	return proof.User, nil
}

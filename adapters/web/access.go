package web

import (
	"bobbin/adapters/internal/fsconf"

	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"bobbin/domain"
)

// Access says who may read an application's logs and diagnostics.
type Access struct {
	// Restricted allows only the application's owner, its viewers and the Admins. Otherwise any caller may.
	Restricted bool
	// Admins is an ACL: users, a space, and groups, each with commas between; or "*".
	Admins string
	// Anonymous is the name that a caller without one is judged by.
	Anonymous string
	// TrustClients lets "yarn logs" read logs under simple authentication, although it does not say which user it acts for.
	TrustClients bool
	// FilterLists leaves out of the lists of applications and containers what the caller may not read.
	FilterLists bool
	// GuardMetrics keeps /jmx and /metrics for the Admins.
	GuardMetrics bool
}

// Open reports whether every caller is let in.
func (a Access) Open() bool { return !a.Restricted || parseACL(a.Admins).everyone }

type acl struct {
	everyone      bool
	users, groups []string
}

func parseACL(text string) acl {
	users, groups, _ := strings.Cut(text, " ")
	return acl{everyone: strings.TrimSpace(users) == "*" || strings.TrimSpace(groups) == "*", users: fsconf.Split(users), groups: fsconf.Split(groups)}
}

// mayView returns nil only if the caller may.
func (s *Server) mayView(r request, app domain.AppView) error {
	viewers := parseACL(app.Viewers)
	viewers.users = append(viewers.users, app.Tenant.User)
	err := s.admit(r, viewers, "read the logs of "+app.ID.String()+": that takes its owner, its view ACL or yarn.admin.acl")
	if err != nil && s.mayActForAnyone(r) {
		return nil
	}
	return err
}

// mayAdminister returns nil only if the caller may read every log.
func (s *Server) mayAdminister(r request) error {
	return s.admit(r, acl{}, "see this: it takes yarn.admin.acl")
}

// admit lets in the admins and some others.
func (s *Server) admit(r request, others acl, deed string) error {
	if r.user == "" && s.options.Authentication.NeedProof {
		return problem(http.StatusForbidden, "On a Kerberized cluster this is only for callers who have proved their names, "+
			"which this node cannot ask for until hadoop.http.authentication.type is kerberos")
	}
	access := s.options.Access
	user, admins := cmp.Or(r.user, access.Anonymous), parseACL(access.Admins)
	if access.Open() || others.everyone || slices.Contains(admins.users, user) || slices.Contains(others.users, user) {
		return nil
	}
	if allowed := slices.Concat(admins.groups, others.groups); len(allowed) > 0 {
		groups, err := s.sources.Groups.Groups(r.Context(), user)
		if err != nil {
			s.sources.Log.Warn("cannot look up a web caller's groups", "user", user, "cause", err)
			return problem(http.StatusServiceUnavailable, "The groups of %q cannot be looked up", user)
		}
		if slices.ContainsFunc(groups, func(group string) bool { return slices.Contains(allowed, group) }) {
			return nil
		}
	}
	if r.user == "" {
		return &problemError{status: http.StatusForbidden, cause: fmt.Sprintf("%q may not %s. Give your name as ?user.name=NAME", user, deed), wantsName: true}
	}
	if r.byAccount {
		return problem(http.StatusForbidden, "%q may not %s. Hadoop's clients give the name of the account that runs them, and not HADOOP_USER_NAME: "+
			"to give another, add -Duser.name=NAME to HADOOP_CLIENT_OPTS", user, deed)
	}
	return problem(http.StatusForbidden, "%q may not %s", user, deed)
}

// mayActForAnyone reports whether a caller is "yarn logs" under an account that says nothing of its user, who may be
// any by HADOOP_USER_NAME. An account with applications here is a user itself, unless it is root.
func (s *Server) mayActForAnyone(r request) bool {
	if !s.options.Access.TrustClients || !r.byAccount || !isLogRoute(r.Pattern) {
		return false
	}
	if r.user == "root" {
		return true
	}
	report, err := s.sources.Reports.Report(r.Context(), domain.Subject{})
	return err == nil && !slices.ContainsFunc(report.Inventory.Apps, func(app domain.AppInfo) bool { return app.Tenant.User == r.user })
}

// isLogRoute reports whether a route is one of those that "yarn logs" uses.
func isLogRoute(pattern string) bool {
	return strings.HasPrefix(pattern, "GET /ws/") && strings.Contains(pattern, "logs")
}

// viewable returns an application, if the node has it and the caller may see its logs.
func (s *Server) viewable(r request, id domain.AppID) (domain.AppView, error) {
	app, err := s.sources.Node.Application(r.Context(), id)
	if refusal, ok := errors.AsType[*domain.RefusalError](err); ok && refusal.Reason == domain.RefusedUnknown {
		err = problem(http.StatusNotFound, "This node has no logs of %s: it never ran here, or they have been aggregated or deleted", id)
	}
	if err == nil {
		err = s.mayView(r, app.AppView)
	}
	return app.AppView, err
}

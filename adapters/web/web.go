// Package web is the node's HTTP server: its pages, containers' logs, and its status and metrics, on Hadoop's routes.
package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"bobbin/adapters/control"
	"bobbin/adapters/finished"
	"bobbin/adapters/internal/descriptors"
	"bobbin/adapters/internal/httpd"
	"bobbin/domain"
	"bobbin/ports"
)

const idleTimeout = time.Minute

// Options are the server's settings.
type Options struct {
	Authentication Authentication
	Access         Access
	// LogServer and LogService, unless empty, are the roots of the pages and of the REST routes that have the logs which have left the node.
	LogServer, LogService string
	// CrossOrigin is nil if no other origin is let in.
	CrossOrigin *CrossOrigin
	// VirtualRatio is how much virtual memory the node offers for each byte of its capacity.
	VirtualRatio float64
}

// Node is what the server tells of.
type Node interface {
	Application(ctx context.Context, id domain.AppID) (ports.Application, error)
	Status(ctx context.Context, caller domain.AppID, id domain.ContainerID) (domain.ContainerStatus, error)
}

// Reports describes what the node has and what it remembers, as a [control.Reporter] does.
type Reports interface {
	Report(ctx context.Context, subject domain.Subject) (control.Report, error)
	Find(ctx context.Context, search control.Search) (control.Matches, error)
	Finished(ctx context.Context, q finished.Query) (finished.Listing, error)
	Remembered(ctx context.Context) ([]finished.Tally, error)
	Recall(ctx context.Context, id domain.AppID) (*finished.Tally, error)
}

// Host measures the whole machine.
type Host interface {
	// Memory returns the megabytes in use, without and with swap.
	Memory() (physical, virtual int64)
	// Cores returns how many processors have been busy since the last call.
	Cores() float64
}

// Sources are where the server's answers come from.
type Sources struct {
	Facts   Facts
	Node    Node
	Reports Reports
	Host    Host
	Logs    ports.Logs
	Groups  ports.Groups
	// GPUs is nil without nvidia-smi.
	GPUs GPUs
	// Saved is nil without aggregation.
	Saved ports.SavedLogs
	// Negotiator, unless nil, must vouch for every caller.
	Negotiator Negotiator
	// Callers, unless nil, tells the node's own containers from other callers.
	Callers ports.Callers
	// CookieSecret signs the cookies. Without one they last only as long as the server.
	CookieSecret []byte
	Log          *slog.Logger
}

// Server answers on any number of listeners.
type Server struct {
	options Options
	sources Sources
	cookies cookies
	routes  *http.ServeMux
	http    *httpd.Server
}

// New returns a server that does not listen yet.
func New(options Options, sources Sources) *Server {
	s := &Server{
		options: options, sources: sources, cookies: newCookies(options.Authentication, sources.CookieSecret),
		routes: http.NewServeMux(),
	}
	s.route(writeException, map[string]handler{
		"/ws/v1/node":                        s.nodeInfo,
		"/ws/v1/node/info":                   s.nodeInfo,
		"/ws/v1/node/apps":                   s.apps,
		"/ws/v1/node/apps/{app}":             s.app,
		"/ws/v1/node/containers":             s.containers,
		"/ws/v1/node/containers/{container}": s.container,
		"/ws/v1/node/resources/{name}":       s.resourcePlugin,
		"/ws/v1/node/auxiliaryservices":      auxiliaryServices,
	})
	s.route(writeProblem, map[string]handler{
		healthRoute:  s.health,
		jmxRoute:     s.jmx,
		metricsRoute: s.metrics,
		"/ws/v1/node/containers/{container}/logs":        s.logListing,
		"/ws/v1/node/containers/{container}/logs/{file}": s.logContent,
		"/ws/v1/node/containerlogs/{container}/{file}":   s.logContent,
	})
	s.route(s.writeProblemPage, map[string]handler{
		"":                                       s.overviewPage,
		overviewSection.path:                     s.overviewPage,
		"/node/node":                             s.overviewPage,
		appsSection.path:                         s.appsPage,
		"/node/application/{app}":                s.withCandidates(domain.KindApp, "app", s.appPage),
		containersSection.path:                   s.containersPage,
		"/node/container/{container}":            s.withCandidates(domain.KindContainer, "container", s.containerPage),
		poolSection.path:                         s.poolPage,
		"/node/pool/{uid}":                       s.leasePage,
		cachesSection.path:                       s.cachesPage,
		tagsSection.path:                         s.tagsPage,
		"/node/containerlogs/{container}":        s.logsPage,
		"/node/containerlogs/{container}/{user}": s.logsPage,
		"/node/containerlogs/{container}/{user}/{file}": s.logPage,
	})
	s.routes.HandleFunc("GET /ws/", s.serve(writeException, noRoute))
	s.routes.HandleFunc("GET /", s.serve(s.writeProblemPage, noRoute))
	s.http = httpd.New(options.CrossOrigin.guard(http.HandlerFunc(s.answer)), descriptors.Share(), idleTimeout, sources.Log)
	return s
}

// Serve returns nil once the server is closed. Without a configuration there is no TLS.
func (s *Server) Serve(listener net.Listener, secure *tls.Config) error {
	return s.http.Serve(listener, secure)
}

// Close cuts all connections.
func (s *Server) Close() { s.http.Close() }

// request is one whose caller has been identified, if only as nobody.
type request struct {
	*http.Request
	identity
}

// handler returns an error only if it has written nothing.
type handler func(http.ResponseWriter, request) error

type identityKey struct{}

// explainer writes a problem in place of an answer.
type explainer func(http.ResponseWriter, request, *problemError)

func (s *Server) serve(explain explainer, handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		known := request{Request: r, identity: r.Context().Value(identityKey{}).(identity)}
		if err := handle(w, known); err != nil {
			explain(w, known, s.asProblem(r, err))
		}
	}
}

func noRoute(_ http.ResponseWriter, r request) error {
	return problem(http.StatusNotFound, "This node has nothing at the path %q", r.URL.Path)
}

func (s *Server) route(explain explainer, handlers map[string]handler) {
	for path, handle := range handlers {
		serve := s.serve(explain, handle)
		s.routes.HandleFunc("GET "+path+"/{$}", serve)
		if strings.HasSuffix(path, "/{file}") { // "yarn logs" leaves the slashes in a log's path as they are
			s.routes.HandleFunc("GET "+path+"/{beneath...}", func(w http.ResponseWriter, r *http.Request) {
				r.SetPathValue("file", r.PathValue("file")+"/"+r.PathValue("beneath"))
				serve(w, r)
			})
		}
		if path != "" {
			s.routes.HandleFunc("GET "+path, serve)
		}
	}
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy())
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-Frame-Options", "SAMEORIGIN")
	header.Set("Cache-Control", "no-store")
	if r.Method == http.MethodHead && strings.TrimSuffix(r.URL.Path, "/") != healthRoute {
		// "yarn logs" sends one before each request, with no credentials, and gives up on any error. It learns only that the server is up.
		return
	}
	caller, err := s.identify(w, r)
	switch {
	case err != nil:
		writeProblem(w, request{Request: r}, s.asProblem(r, err))
	case r.Method == http.MethodOptions: // Hadoop's clients log in with it
		header.Set("Allow", "GET, HEAD, OPTIONS")
	default:
		s.routes.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), identityKey{}, caller)))
	}
}

// problemError is what a caller is told in place of an answer.
type problemError struct {
	status int
	cause  string
	// class is Hadoop's exception, where the status does not decide that.
	class string
	// wantsName means that the caller has given none, and might be let in with one.
	wantsName bool
	// candidates has what the caller may have meant.
	candidates table
}

func (p *problemError) Error() string { return p.cause }

func problem(status int, format string, args ...any) error {
	return &problemError{status: status, cause: fmt.Sprintf(format, args...)}
}

func isNotFound(err error) bool {
	p, ok := errors.AsType[*problemError](err)
	return ok && p.status == http.StatusNotFound
}

func (s *Server) asProblem(r *http.Request, err error) *problemError {
	if p, ok := errors.AsType[*problemError](err); ok {
		return p
	}
	if _, notReady := errors.AsType[*domain.RefusalError](err); notReady || r.Context().Err() != nil {
		return &problemError{status: http.StatusServiceUnavailable, cause: err.Error()}
	}
	s.sources.Log.Warn("a web request failed", "path", r.URL.Path, "cause", err)
	return &problemError{status: http.StatusInternalServerError, cause: err.Error()}
}

func writeProblem(w http.ResponseWriter, _ request, p *problemError) {
	http.Error(w, p.cause, p.status)
}

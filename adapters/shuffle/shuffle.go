// Package shuffle is MapReduce's auxiliary service. It serves map outputs to the reducers that know their job's secret.
package shuffle

import (
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"log/slog"
	"net"
	"net/http"
	"time"

	"bobbin/adapters/internal/descriptors"
	"bobbin/adapters/internal/hmacs"
	"bobbin/adapters/internal/httpd"
	"bobbin/ports"
)

// Service is the name that jobs know the shuffle by.
const Service = "mapreduce_shuffle"

// Metadata is what an ApplicationMaster learns of the service when it starts a container.
func Metadata(port int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(port)) }

// Options are the service's settings.
type Options struct {
	// Port is the one that reducers connect to. They sign it with each request.
	Port int
	// Algorithm is the cluster's HMAC, by its name in Java.
	Algorithm string
	// KeepAlive keeps connections open even for reducers that do not ask, each until it has been idle for IdleTimeout.
	KeepAlive   bool
	IdleTimeout time.Duration
	// MaxConnections, unless zero, is how many are served at once. Reducers beyond it are told to come back.
	MaxConnections  int
	IndexCacheBytes int64
	// AvoidSendfile copies all data through the process.
	AvoidSendfile bool
}

// Server is the service.
type Server struct {
	options Options
	apps    ports.Applications
	files   *openFiles
	log     *slog.Logger
	hash    func() hash.Hash
	indexes *indexCache
	quota   httpd.Quota
	http    *httpd.Server
}

// New returns a server that takes each job's secret from the node, and so keeps nothing that a restart would lose.
func New(options Options, apps ports.Applications, outputs ports.MapOutputs, log *slog.Logger) (*Server, error) {
	h, err := hmacs.ByName(options.Algorithm)
	if err != nil {
		return nil, err
	}
	options.IdleTimeout = max(options.IdleTimeout, time.Second)
	s := &Server{options: options, apps: apps, log: log, hash: h, indexes: newIndexCache(options.IndexCacheBytes)}
	s.files = &openFiles{outputs: outputs, most: descriptors.Share(), kept: map[ports.MapOutput]*sharedFile{}}
	if options.MaxConnections > 0 {
		s.quota = make(httpd.Quota, options.MaxConnections)
	}
	s.http = httpd.New(http.HandlerFunc(s.answer), options.IdleTimeout, log)
	return s, nil
}

// Serve returns nil once the server is closed. Without a configuration there is no TLS.
func (s *Server) Serve(listener net.Listener, secure *tls.Config) error {
	return s.http.Serve(listener, secure)
}

// Close cuts all connections.
func (s *Server) Close() { s.http.Close() }

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header["name"], header["version"] = []string{protocolName}, []string{protocolVersion}
	header.Set("Connection", "close")
	f, err := s.admit(r)
	if err == nil {
		err = s.send(w, r, f)
	}
	if err == nil {
		return
	}
	status := http.StatusInternalServerError
	if refusal, ok := errors.AsType[*refusalError](err); ok {
		status = refusal.status
	}
	if status == http.StatusTooManyRequests {
		header.Set("Retry-After", "1000") // reducers read milliseconds
	} else {
		s.log.Warn("a shuffle request failed", "from", r.RemoteAddr, "status", status, "cause", fmt.Sprintf("%.500s", err))
	}
	http.Error(w, err.Error(), status)
}

// refusalError is a failure with another status than 500.
type refusalError struct {
	status int
	cause  string
}

func (e *refusalError) Error() string { return e.cause }

func refuse(status int, format string, args ...any) error {
	return &refusalError{status: status, cause: fmt.Sprintf(format, args...)}
}

// Package shuffle is the auxiliary service of MapReduce and of Tez. It serves map outputs to the reducers that know their job's secret.
package shuffle

import (
	"crypto/tls"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"bobbin/adapters/internal/hmacs"
	"bobbin/adapters/internal/httpd"
	"bobbin/adapters/services/internal/outputs"
	"bobbin/ports"
)

// Options are the service's settings.
type Options struct {
	// Tez chooses that dialect, which has DAGs, ranges of partitions and deletions.
	Tez bool
	// Algorithm is the jobs' HMAC, by its name in Java.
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

func init() { gob.Register(Options{}) }

// Metadata implements [ports.Service]. Masters pass the port on to their reducers.
func (Options) Metadata(port int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(port)) }

// Server is the service.
type Server struct {
	options Options
	node    ports.ServiceNode
	hash    func() hash.Hash
	files   *outputs.Files
	indexes *outputs.Cache[ports.AppFile, index]
	// reading bounds the memory of the indexes that are not in the cache yet.
	reading *semaphore.Weighted
	quota   httpd.Quota
	http    *httpd.Server
}

// Open implements [ports.Service]. The server takes each job's secret from the node, and so keeps nothing that a restart would lose.
func (o Options) Open(node ports.ServiceNode) (ports.Server, error) {
	h, err := hmacs.ByName(o.Algorithm)
	if err != nil {
		return nil, err
	}
	o.IdleTimeout = max(o.IdleTimeout, time.Second)
	third := node.Descriptors / 3 // for connections, for the files that they send, and for those that are kept open
	s := &Server{
		options: o, node: node, hash: h,
		files:   outputs.NewFiles(node.Files, third),
		indexes: outputs.NewCache[ports.AppFile, index](o.IndexCacheBytes),
		reading: semaphore.NewWeighted(2 * maxIndexSize),
	}
	if o.MaxConnections > 0 {
		s.quota = make(httpd.Quota, o.MaxConnections)
	}
	s.http = httpd.New(http.HandlerFunc(s.answer), third, o.IdleTimeout, node.Log)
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
	if err == nil && f.deletion != nil {
		err = s.delete(r.Context(), w, f)
	} else if err == nil {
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
		s.node.Log.Warn("a shuffle request failed", "from", r.RemoteAddr, "status", status, "cause", fmt.Sprintf("%.500s", err))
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

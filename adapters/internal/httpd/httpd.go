// Package httpd serves HTTP/1.1 to strangers, who can neither hold a connection for ever nor use up the node's descriptors.
package httpd

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const (
	// requestPatience is for the handshake, and again for the request.
	requestPatience = 30 * time.Second
	// writePatience is for each piece of an answer. It is how long a reducer waits for one.
	writePatience = 3 * time.Minute
	// maxHeader has room for a Kerberos ticket with many groups in it.
	maxHeader = 64 << 10
	// mostConnections, with that, bounds the memory that can be taken without credentials.
	mostConnections = 8192
)

// Server is one handler, on any number of listeners.
type Server struct {
	http *http.Server
	// places has an element for each open connection.
	places chan struct{}
}

// New returns a server of so many connections, which closes one once it has been idle for so long.
func New(handler http.Handler, connections int, idle time.Duration, log *slog.Logger) *Server {
	var onlyHTTP1 http.Protocols
	onlyHTTP1.SetHTTP1(true)
	return &Server{places: make(chan struct{}, min(connections, mostConnections)), http: &http.Server{
		Handler: handler, Protocols: &onlyHTTP1, MaxHeaderBytes: maxHeader,
		ReadTimeout: requestPatience, WriteTimeout: writePatience, IdleTimeout: idle,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ConnContext: func(ctx context.Context, c net.Conn) context.Context {
			if secure, ok := c.(*tls.Conn); ok {
				c = secure.NetConn()
			}
			return context.WithValue(ctx, connKey{}, c)
		},
	}}
}

// Serve returns nil once the server is closed. Without a configuration there is no TLS.
func (s *Server) Serve(tcp net.Listener, secure *tls.Config) error {
	var l net.Listener = newListener(tcp, s.places)
	if secure != nil {
		l = tls.NewListener(l, secure)
	}
	if err := s.http.Serve(l); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Close cuts all connections.
func (s *Server) Close() { _ = s.http.Close() }

// Patient gives a client that is still reading time for the next piece of a long answer.
func Patient(w http.ResponseWriter) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writePatience)) // the write fails too
}

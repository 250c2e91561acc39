// Package spark is Spark's external shuffle service. It serves what executors have written, also after they have gone.
package spark

import (
	"context"
	"crypto/tls"
	"encoding/gob"
	"errors"
	"net"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/semaphore"

	"bobbin/adapters/services/spark/internal/blocks"
	"bobbin/ports"
)

// Options are the service's settings.
type Options struct {
	// Authenticate refuses the applications that have no secret. Those with one must prove it in any case.
	Authenticate bool
	// RefuseSASL leaves only the AES handshake. DemandPrivacy refuses SASL without encryption.
	RefuseSASL, DemandPrivacy bool
	// AESVersion and AESCipher, unless zero, are the only ones that are accepted.
	AESVersion int
	AESCipher  string
	// IdleTimeout is how long a client has for its next request. With zero it has for ever.
	IdleTimeout     time.Duration
	IndexCacheBytes int64
}

func init() { gob.Register(Options{}) }

// Metadata implements [ports.Service]. It is empty, since executors take the port from their own settings.
func (Options) Metadata(int) []byte { return []byte{} }

// Server is the service.
type Server struct {
	options   Options
	node      ports.ServiceNode
	executors *registry
	blocks    *blocks.Store
	door      *door
	// memory is what all connections together may hold of large requests and open streams.
	memory *semaphore.Weighted
	// diagnoses has an element for each that reads a block.
	diagnoses chan struct{}

	life context.Context
	end  context.CancelFunc
}

// Open implements [ports.Service]. The server keeps registrations with the node, and takes secrets from it, so a restart loses nothing.
func (o Options) Open(node ports.ServiceNode) (ports.Server, error) {
	third := max(node.Descriptors/3, 1) // for connections, for the files that they send, and for those that are kept open
	s := &Server{
		options: o, node: node,
		executors: newRegistry(node.Name, node.Apps),
		blocks:    blocks.NewStore(node.Files, third, o.IndexCacheBytes),
		door:      newDoor(third),
		memory:    semaphore.NewWeighted(mostMemory),
		diagnoses: make(chan struct{}, mostDiagnoses),
	}
	s.life, s.end = context.WithCancel(context.Background())
	return s, nil
}

// Serve returns nil once the server is closed, and its connections have ended. Without a configuration there is no TLS.
func (s *Server) Serve(listener net.Listener, secure *tls.Config) error {
	var sessions sync.WaitGroup
	defer sessions.Wait()
	defer s.end()
	context.AfterFunc(s.life, func() { listener.Close() })
	for {
		socket, err := listener.Accept()
		switch {
		case err == nil:
			visit := s.door.enter(s.life, socket)
			sessions.Go(func() { s.converse(visit, secure) })
		case s.life.Err() != nil:
			return nil
		case errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.ENOMEM) || errors.Is(err, syscall.ENOBUFS):
			s.node.Log.Warn("cannot accept a connection yet", "cause", err)
			pause(s.life, time.Second)
		default:
			return err
		}
	}
}

// Close cuts all connections.
func (s *Server) Close() { s.end() }

// pause reports whether all the time has passed.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

package wiring

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"syscall"
	"time"

	"bobbin/adapters/linux"
	"bobbin/adapters/settings"
)

// sockets are the node's, which the warden binds. There is one for each endpoint, and nil while that is not bound.
type sockets struct {
	endpoints []settings.Endpoint
	files     []*os.File
}

func newSockets(cluster *settings.Cluster) sockets {
	endpoints := cluster.Endpoints()
	return sockets{endpoints: endpoints, files: make([]*os.File, len(endpoints))}
}

// bind tries all that are not bound yet. Of those whose ports are busy, it returns the first.
func (s sockets) bind() (busy, fault error) {
	for i, endpoint := range s.endpoints {
		if s.files[i] != nil {
			continue
		}
		var err error
		if s.files[i], err = bind(endpoint); errors.Is(err, syscall.EADDRINUSE) {
			busy = cmp.Or(busy, err)
		} else if err != nil {
			return nil, err
		}
	}
	return busy, nil
}

func bind(endpoint settings.Endpoint) (*os.File, error) {
	listener, err := net.Listen("tcp", endpoint.Address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", endpoint.Key, err)
	}
	defer listener.Close()
	if endpoint.Port != nil {
		*endpoint.Port = listener.Addr().(*net.TCPAddr).Port
	}
	return listener.(*net.TCPListener).File()
}

// bindOnceFree outwaits a predecessor that was killed, and has let go of the lock before the ports.
func (s sockets) bindOnceFree(log *slog.Logger) error {
	const attempts, pause = 250, 20 * time.Millisecond
	for attempt := 1; ; attempt++ {
		busy, err := s.bind()
		if busy == nil || attempt == attempts {
			return cmp.Or(busy, err)
		}
		if attempt == 1 {
			log.Info("waiting for the port to come free", "cause", busy)
		}
		time.Sleep(pause)
	}
}

func (s sockets) close() {
	for _, file := range s.files {
		file.Close()
	}
}

// takeListener is the node's side. It takes a service's name or else a setting's, and returns nil for an endpoint that the node does not have.
func takeListener(cluster *settings.Cluster, warden *linux.Remote, name string) (net.Listener, error) {
	at := slices.IndexFunc(cluster.Endpoints(), func(endpoint settings.Endpoint) bool { return cmp.Or(endpoint.Service, endpoint.Key) == name })
	if at < 0 {
		return nil, nil
	}
	defer warden.Files[at].Close()
	return net.FileListener(warden.Files[at])
}

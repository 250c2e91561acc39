package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"bobbin/domain"
)

// ErrNoNode means that nothing listens in the directory.
var ErrNoNode = errors.New("no node is running")

// Ask gets a report, with one subject's story, from the node that listens in dir.
func Ask(ctx context.Context, dir string, subject domain.Subject) (Report, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("gave up after %s", patience))
	defer cancel()
	conn, err := dial(ctx, dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ECONNREFUSED) {
		return Report{}, ErrNoNode
	} else if err != nil {
		return Report{}, err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	var a answer
	if err = json.NewEncoder(conn).Encode(question{Subject: subject}); err == nil {
		err = json.NewDecoder(conn).Decode(&a)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return Report{}, fmt.Errorf("the node does not answer: %w", context.Cause(ctx))
	case err != nil:
		return Report{}, fmt.Errorf("the node did not finish its answer: %w", err)
	case a.Err != "":
		return Report{}, fmt.Errorf("the node cannot answer: %s", a.Err)
	}
	return a.Report, nil
}

// dial follows no link, by which the node's account could lead root to another socket.
func dial(ctx context.Context, dir string) (net.Conn, error) {
	socket, err := os.OpenFile(filepath.Join(dir, socketName), unix.O_PATH|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	if info, err := socket.Stat(); err != nil || info.Mode().Type() != fs.ModeSocket {
		return nil, errors.Join(fmt.Errorf("%s is not a socket", socket.Name()), err)
	}
	return new(net.Dialer).DialContext(ctx, "unix", shortPath(socket))
}

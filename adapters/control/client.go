package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"bobbin/adapters/finished"
	"bobbin/domain"
	"bobbin/ports"
)

// ErrNoNode means that nothing listens in the directory.
var ErrNoNode = errors.New("no node is running")

// Client asks the node that listens in a directory.
type Client struct{ Dir string }

// Report describes the node, with one subject's story.
func (c Client) Report(ctx context.Context, subject domain.Subject) (Report, error) {
	a, _, err := c.ask(ctx, question{Subject: subject})
	return a.Report, err
}

// Sight adds what the host shows of the subject's containers, or with no subject of all.
func (c Client) Sight(ctx context.Context, subject domain.Subject) (Report, []ports.Sighting, error) {
	a, _, err := c.ask(ctx, question{Subject: subject, Sight: true})
	return a.Report, a.Sightings, err
}

// Find is [Reporter.Find].
func (c Client) Find(ctx context.Context, search Search) (Matches, error) {
	a, _, err := c.ask(ctx, question{Search: &search})
	return a.Matches, err
}

// Finished is [Reporter.Finished].
func (c Client) Finished(ctx context.Context, q finished.Query) (finished.Listing, error) {
	a, _, err := c.ask(ctx, question{Finished: &q})
	return a.Finished, err
}

// ListLogs returns a container's logs.
func (c Client) ListLogs(ctx context.Context, q LogQuery) (Logs, error) {
	a, _, err := c.ask(ctx, question{ListLogs: &q})
	return a.Logs, err
}

// OpenLog returns a file for the caller to close. For an uploaded log that is a pipe, which ends early if the store fails.
func (c Client) OpenLog(ctx context.Context, log Log) (*os.File, error) {
	_, file, err := c.ask(ctx, question{OpenLog: &log})
	if file == nil && err == nil {
		err = errors.New("the node's answer has come without the file")
	}
	return file, err
}

func (c Client) ask(ctx context.Context, q question) (a answer, file *os.File, _ error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("gave up after %s", patience))
	defer cancel()
	conn, err := dial(ctx, c.Dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ECONNREFUSED) {
		return a, nil, ErrNoNode
	} else if err != nil {
		return a, nil, err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	if err = json.NewEncoder(conn).Encode(q); err == nil {
		file, err = receive(conn.(*net.UnixConn), &a)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		err = fmt.Errorf("the node does not answer: %w", context.Cause(ctx))
	case err != nil:
		err = fmt.Errorf("the node did not finish its answer: %w", err)
	case a.Err != "":
		err = fmt.Errorf("the node cannot answer: %s", a.Err)
	default:
		return a, file, nil
	}
	file.Close()
	return answer{}, nil, err
}

// receive takes the file that comes with the answer's first byte, if there is one.
func receive(conn *net.UnixConn, a *answer) (file *os.File, _ error) {
	first, control := make([]byte, 1), make([]byte, unix.CmsgSpace(4))
	n, length, _, _, err := conn.ReadMsgUnix(first, control)
	if err != nil {
		return nil, err
	}
	if messages, _ := unix.ParseSocketControlMessage(control[:length]); len(messages) == 1 {
		if fds, _ := unix.ParseUnixRights(&messages[0]); len(fds) > 0 {
			file = os.NewFile(uintptr(fds[0]), "log")
		}
	}
	return file, json.NewDecoder(io.MultiReader(bytes.NewReader(first[:n]), conn)).Decode(a)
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

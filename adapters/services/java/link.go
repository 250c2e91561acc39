package java

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"bobbin/ports"
)

// longestReply is far above any service's metadata.
const longestReply = 1 << 20

// link is the socket to a JVM. Each message is a line of JSON, and the JVM answers one before it gets the next.
type link struct {
	socket   net.Conn
	patience time.Duration
	answers  chan reply
	// ended is closed once err is set.
	ended chan struct{}
	err   error
}

// openLink takes over the file.
func openLink(file *os.File, patience time.Duration, announce func(ports.Collector)) (*link, error) {
	defer file.Close()
	socket, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	l := &link{socket: socket, patience: patience, answers: make(chan reply, 1), ended: make(chan struct{})}
	go func() {
		defer close(l.ended)
		l.err = readReplies(socket, l.answers, announce)
	}()
	return l, nil
}

// readReplies returns why there are no more.
func readReplies(from io.Reader, answers chan<- reply, announce func(ports.Collector)) error {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, longestReply)
	for lines.Scan() {
		var r reply
		if err := json.Unmarshal(lines.Bytes(), &r); err != nil {
			return fmt.Errorf("the JVM's reply is malformed: %w", err)
		}
		switch {
		case r.Failure != "":
			return errors.New(r.Failure)
		case r.Collector != nil:
			announce(*r.Collector)
		case len(answers) > 0:
			return errors.New("the JVM has answered twice")
		default:
			answers <- r
		}
	}
	return fmt.Errorf("the JVM has ended: %w", cmp.Or(lines.Err(), io.EOF))
}

func (l *link) ask(ctx context.Context, message any) (reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, l.patience, fmt.Errorf("no answer in %s", l.patience))
	defer cancel()
	defer context.AfterFunc(ctx, l.close)()
	_ = json.NewEncoder(l.socket).Encode(message) // if that fails, the reader knows better why
	select {
	case answer := <-l.answers:
		return answer, nil
	case <-l.ended:
		return reply{}, cmp.Or(context.Cause(ctx), l.err)
	}
}

func (l *link) close() { l.socket.Close() }

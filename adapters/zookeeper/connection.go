package zookeeper

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"bobbin/adapters/hostname"
	"bobbin/adapters/internal/sasl"
	"bobbin/adapters/kerberos"
)

// namedServers keeps the servers' names, which Kerberos needs, and has each resolved anew when it is dialled.
type namedServers struct {
	names []string
	next  int
	tried int // since the last connection
}

func (s *namedServers) Init(names []string) error {
	s.names = names
	return nil
}

func (s *namedServers) Len() int   { return len(s.names) }
func (s *namedServers) Connected() { s.tried = 0 }

func (s *namedServers) Next() (name string, allHaveFailed bool) {
	allHaveFailed = s.tried > 0 && s.tried%len(s.names) == 0
	s.next, s.tried = (s.next+1)%len(s.names), s.tried+1
	return s.names[s.next], allHaveFailed
}

func (t *Tree) dial(_, address string, _ time.Duration) (net.Conn, error) {
	conn, err := net.DialTimeout("tcp", address, t.options.ConnectTimeout)
	if err != nil {
		t.trouble.Store(&err)
		return nil, err
	}
	return &connection{Conn: conn, tree: t, address: address}, nil
}

// connection holds the server's first answer back from the library, which knows no SASL, until it has logged in.
type connection struct {
	net.Conn
	tree    *Tree
	address string
	greeted bool
	held    bytes.Reader
}

func (c *connection) Read(p []byte) (int, error) {
	if !c.greeted {
		c.greeted = true
		if err := c.greet(); err != nil {
			c.tree.trouble.Store(&err)
			return 0, err
		}
		c.tree.trouble.Store(nil)
	}
	if c.held.Len() > 0 {
		return c.held.Read(p)
	}
	return c.Conn.Read(p)
}

func (c *connection) greet() error {
	const sessionAt, sessionEnd = 8, 16
	ctx, cancel := context.WithTimeout(context.Background(), c.tree.options.ConnectTimeout)
	defer cancel()
	deadline, _ := ctx.Deadline()
	if err := c.SetDeadline(deadline); err != nil {
		return err
	}
	greeting, err := c.readFrame(sessionEnd)
	if errors.Is(err, io.EOF) && c.tree.isShunned() {
		greeting = make([]byte, sessionEnd+4) // which says that the session has expired
	} else if err != nil {
		return fmt.Errorf("%s gave no session: %w", c.address, err)
	}
	c.tree.shunnedSince = time.Time{}
	if expired := binary.BigEndian.Uint64(greeting[sessionAt:]) == 0; expired {
		c.Close() // the library would not, and dials again
	} else if c.tree.login != nil {
		if err := c.logIn(ctx); err != nil {
			return err
		}
	}
	c.held.Reset(appendSized(nil, greeting))
	_ = c.SetDeadline(time.Time{})
	return nil
}

// isShunned notes a server's hang-up, and reports whether those have outlasted a session. A ZooKeeper that was
// restored or rebuilt hangs up on a client that has seen a later state, which the library forgets only with its session.
func (t *Tree) isShunned() bool {
	if t.shunnedSince.IsZero() {
		t.shunnedSince = time.Now()
	}
	return time.Since(t.shunnedSince) > t.options.SessionTimeout
}

func appendSized(to, data []byte) []byte {
	return append(binary.BigEndian.AppendUint32(to, uint32(len(data))), data...)
}

func (c *connection) readFrame(least uint32) ([]byte, error) {
	const most = 64 << 10
	var size uint32
	if err := binary.Read(c.Conn, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size < least || size > most {
		return nil, errors.New("it does not speak ZooKeeper's protocol")
	}
	frame := make([]byte, size)
	_, err := io.ReadFull(c.Conn, frame)
	return frame, err
}

// refusalError is a failure of SASL that another try would not mend.
type refusalError struct{ error }

// IsRefusal reports whether an error is that the login was refused, and not only that nothing answered.
func IsRefusal(err error) bool { return errors.As(err, new(refusalError)) }

// serverPrincipal takes _HOST as Java's client does: for the name of the server's address, or else as the quorum spells it.
func (c *connection) serverPrincipal(ctx context.Context) string {
	principal := cmp.Or(c.tree.options.ServerPrincipal, "zookeeper/_HOST")
	if !strings.Contains(principal, "_HOST") {
		return principal
	}
	spelt, _, _ := net.SplitHostPort(c.address)
	canonical, _ := hostname.Of(ctx, hostname.System{}, c.RemoteAddr().(*net.TCPAddr).AddrPort().Addr().Unmap()) // Java goes on without one too
	return kerberos.WithHost(principal, cmp.Or(canonical, spelt))
}

func (c *connection) logIn(ctx context.Context) error {
	server := c.serverPrincipal(ctx)
	refused := func(err error) error { return refusalError{fmt.Errorf("SASL with %s failed: %w", server, err)} }
	exchange, err := c.tree.login.Exchange(ctx, server, []sasl.Protection{sasl.Authentication})
	if kerberos.IsUnreachable(err) || ctx.Err() != nil {
		return cmp.Or(err, ctx.Err())
	} else if err != nil {
		return refused(err)
	}
	var challenge []byte
	for done := false; !done; {
		var token []byte
		if token, done, err = exchange.Step(challenge); err != nil {
			return refused(err)
		}
		var accepted bool
		switch challenge, accepted, err = c.exchange(token); {
		case err != nil:
			return fmt.Errorf("SASL with %s was cut short; it may have refused the ticket: %w", server, err)
		case !accepted:
			return refused(errors.New("it refused the ticket; its keytab may be stale, or the clocks apart"))
		case !done && len(challenge) == 0:
			return refused(errors.New("it does not do SASL; its JAAS file needs a Server section"))
		}
	}
	return nil
}

// exchange sends one token, and returns the server's.
func (c *connection) exchange(token []byte) (challenge []byte, accepted bool, _ error) {
	const xid, opSASL, errorAt, tokenAt = 1, 102, 12, 20
	request := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, xid), opSASL)
	if _, err := c.Write(appendSized(nil, appendSized(request, token))); err != nil {
		return nil, false, err
	}
	answer, err := c.readFrame(errorAt + 4)
	if err != nil {
		return nil, false, err
	}
	return answer[min(tokenAt, len(answer)):], binary.BigEndian.Uint32(answer[errorAt:]) == 0, nil
}

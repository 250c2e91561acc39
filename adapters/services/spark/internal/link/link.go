// Package link is one connection's bytes. It gathers small answers into few writes, and has the kernel send large ones.
package link

import (
	"bufio"
	"crypto/tls"
	"io"
	"net"
	"sync"
	"syscall"
	"time"

	"bobbin/adapters/services/spark/internal/crypt"
)

const (
	// readSize holds some 200 requests for chunks.
	readSize  = 4 << 10
	batchSize = 64 << 10
	// sealedSize has room for what a cipher adds to a batch.
	sealedSize = batchSize + 1<<10
	// writePatience is for each piece of an answer.
	writePatience = 3 * time.Minute
	// lingerFor is how long a client that is still sending has to read why it is being dropped.
	lingerFor = 2 * time.Second
)

// A link has a buffer only while it has something to send, so an idle one costs little.
var buffers = sync.Pool{New: func() any { return new([sealedSize]byte) }}

// Link is for one goroutine. It sends what it has gathered whenever it is about to wait for the client.
type Link struct {
	socket net.Conn
	// conn is the socket, or TLS over it.
	conn net.Conn
	// direct is nil unless files can go to the socket as they are.
	direct syscall.RawConn
	in     *bufio.Reader
	layer  crypt.Layer

	pending  []byte
	deadline func() time.Time
	// overdue means that the next read from the socket must set a new deadline.
	overdue bool
}

// New takes over a socket. Without a configuration there is no TLS. The client must send each request by the time that deadline returns.
func New(socket net.Conn, secure *tls.Config, deadline func() time.Time) *Link {
	l := &Link{socket: socket, deadline: deadline}
	l.conn = flushingConn{socket, l}
	if secure != nil {
		l.conn = tls.Server(l.conn, secure)
	} else if tcp, is := socket.(syscall.Conn); is {
		l.direct, _ = tcp.SyscallConn() // without it, files are copied
		l.limitBacklog()
	}
	l.in = bufio.NewReaderSize(l.conn, readSize)
	return l
}

// flushingConn lies beneath all that buffers what is read, so it is read only when no request is left to answer.
type flushingConn struct {
	net.Conn
	link *Link
}

func (c flushingConn) Read(into []byte) (int, error) {
	l := c.link
	if err := l.Flush(); err != nil {
		return 0, err
	}
	if l.overdue {
		l.overdue = false
		_ = c.SetDeadline(l.deadline()) // the read fails too; TLS also writes while it reads
	}
	return c.Conn.Read(into)
}

// Expect starts the client's time for a request anew, once all before it is answered.
func (l *Link) Expect() { l.overdue = true }

// Read returns the client's bytes in the clear.
func (l *Link) Read(into []byte) (int, error) {
	if l.layer != nil {
		return l.layer.Read(into)
	}
	return l.in.Read(into)
}

// Protect sends what is pending in the clear, and then encrypts both ways, by the layer that begin makes of the client's bytes.
func (l *Link) Protect(begin func(*bufio.Reader) (crypt.Layer, error)) (err error) {
	if err := l.Flush(); err != nil {
		return err
	}
	l.Expect()
	l.direct = nil
	l.layer, err = begin(l.in)
	return err
}

// Send queues some bytes.
func (l *Link) Send(answer []byte) error {
	for len(answer) > 0 {
		room, err := l.room(1)
		if err != nil {
			return err
		}
		n := copy(room, answer)
		l.pending, answer = l.pending[:len(l.pending)+n], answer[n:]
	}
	return nil
}

// room returns the free part of the batch, of at least so many bytes.
func (l *Link) room(least int) ([]byte, error) {
	if batchSize-len(l.pending) < least {
		if err := l.Flush(); err != nil {
			return nil, err
		}
	}
	if l.pending == nil {
		l.pending = buffers.Get().(*[sealedSize]byte)[:0]
	}
	return l.pending[len(l.pending):batchSize], nil
}

// Flush sends what is pending.
func (l *Link) Flush() error {
	defer l.release()
	out := l.pending
	if len(out) == 0 {
		return nil
	}
	if l.layer != nil {
		sealed := buffers.Get().(*[sealedSize]byte)
		defer buffers.Put(sealed)
		out = l.layer.Seal(sealed[:0], out)
	}
	l.bePatient()
	_, err := l.conn.Write(out)
	return err
}

func (l *Link) release() {
	if l.pending != nil {
		buffers.Put((*[sealedSize]byte)(l.pending[:sealedSize]))
		l.pending = nil
	}
}

func (l *Link) bePatient() {
	_ = l.socket.SetWriteDeadline(time.Now().Add(writePatience)) // the write fails too
}

// Close sends what is pending. It then lets the client read that, which a reset for unread bytes would keep it from.
func (l *Link) Close() {
	defer l.socket.Close()
	if tcp, is := l.socket.(*net.TCPConn); l.Flush() == nil && is && tcp.CloseWrite() == nil {
		_ = tcp.SetReadDeadline(time.Now().Add(lingerFor))
		_, _ = io.Copy(io.Discard, tcp)
	}
}

// Package deadline bounds each wait on a connection.
package deadline

import (
	"net"
	"time"
)

// Conn fails a read or a write that takes longer than its patience.
type Conn struct {
	net.Conn
	Patience time.Duration
}

func (c *Conn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(c.Patience)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

// Write also renews the deadline of the read that began while the connection was idle.
func (c *Conn) Write(p []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.Patience)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

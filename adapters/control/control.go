// Package control lets an operator look into a running node, through a socket file in the node's own directory.
//
// Tenants share the host's network, and so its ports and abstract sockets, but cannot enter that
// directory. A connection carries one question and its answer, as JSON. No question changes anything.
package control

import (
	"os"
	"strconv"
	"time"

	"bobbin/domain"
)

const (
	socketName = "control.sock"
	// patience bounds a whole exchange, on either side.
	patience = 30 * time.Second
)

type question struct{ Subject domain.Subject }

type answer struct {
	Report Report
	Err    string
}

// shortPath names an open file within the 108 bytes of a socket's address, however deep it lies.
func shortPath(file *os.File) string { return "/proc/self/fd/" + strconv.Itoa(int(file.Fd())) }

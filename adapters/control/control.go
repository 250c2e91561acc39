// Package control lets an operator look into a running node, through a socket file in the node's own directory.
//
// Tenants share the host's network, and so its ports and abstract sockets, but cannot enter that
// directory. A connection carries one question and its answer, as JSON. No question changes anything.
package control

import (
	"os"
	"strconv"
	"time"

	"bobbin/adapters/finished"
	"bobbin/domain"
	"bobbin/ports"
)

const (
	socketName = "control.sock"
	// patience bounds a whole exchange, on either side.
	patience = 30 * time.Second
)

// question is for a report on the subject, unless another field is set.
type question struct {
	Subject domain.Subject
	// Sight adds a look at the host to the report: at the subject's containers, or with no subject at all.
	Sight    bool            `json:",omitempty"`
	Search   *Search         `json:",omitempty"`
	Finished *finished.Query `json:",omitempty"`
	ListLogs *LogQuery       `json:",omitempty"`
	OpenLog  *Log            `json:",omitempty"`
}

// answer has a file beside it after an OpenLog.
type answer struct {
	Report    Report           `json:",omitzero"`
	Sightings []ports.Sighting `json:",omitempty"`
	Matches   Matches          `json:",omitzero"`
	Finished  finished.Listing `json:",omitzero"`
	Logs      Logs             `json:",omitzero"`
	Err       string
}

// shortPath names an open file within the 108 bytes of a socket's address, however deep it lies.
func shortPath(file *os.File) string { return "/proc/self/fd/" + strconv.Itoa(int(file.Fd())) }

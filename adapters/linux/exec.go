package linux

import (
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/adapters/linux/internal/warden"
)

// Resident is a container that root can run a command in.
type Resident = warden.Resident

// Exec is such a command.
type Exec = warden.Exec

// Visit is one that has started.
type Visit = sandbox.Visit

// ErrNoProgram and ErrNotRunnable are for its program.
var (
	ErrNoProgram   = sandbox.ErrNoProgram
	ErrNotRunnable = sandbox.ErrNotRunnable
)

// Residents lists the containers that run, whether or not their node does. It needs root.
func Residents(stateDir string) ([]Resident, error) { return warden.Residents(stateDir) }

package ports

import (
	"context"
	"time"

	"bobbin/domain"
)

// Sighting is what a host shows of a container at one moment.
type Sighting struct {
	Container domain.ContainerID
	// Processes lacks the node's own parent shell.
	Processes []Process
	// Disk is what it holds of all disks, if Weighed.
	Disk    domain.Bulk
	Weighed bool
}

// Process is one of a container's.
type Process struct {
	PID, Parent   int
	ResidentBytes int64
	CPU           time.Duration
	Command       string
}

// Sightings looks at containers for an operator.
type Sightings interface {
	// Sight leaves out the processes' commands, unless it is given only one container.
	Sight(ctx context.Context, containers []domain.Placement) ([]Sighting, error)
}

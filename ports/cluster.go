package ports

import (
	"context"

	"bobbin/domain"
	"bobbin/domain/images"
)

// Node is what a node offers to ApplicationMasters. The caller is the application
// that the transport authenticated. An error that the node decided on is a [*domain.RefusalError].
type Node interface {
	// Start returns once the start is durable. The container may not run yet.
	Start(ctx context.Context, caller domain.AppID, spec domain.ContainerSpec, launch *LaunchContext) error
	// Stop returns once the order is durable. The container may still run.
	Stop(ctx context.Context, caller domain.AppID, id domain.ContainerID) error
	Status(ctx context.Context, caller domain.AppID, id domain.ContainerID) (domain.ContainerStatus, error)
	Signal(ctx context.Context, caller domain.AppID, id domain.ContainerID, signal domain.Signal) error
	// Update returns once the change is durable. The limits may not have followed yet.
	Update(ctx context.Context, caller domain.AppID, update domain.ContainerUpdate) error
	// Revise returns once the order is durable. Only a re-initialization has a launch context.
	Revise(ctx context.Context, caller domain.AppID, revision domain.Revision, launch *LaunchContext) error
	ResourceStatuses(ctx context.Context, caller domain.AppID, id domain.ContainerID) ([]domain.ResourceStatus, error)
}

// LaunchContext is the part of a start that may hold secrets. It never reaches the core, a log or a recording.
type LaunchContext struct {
	// Commands are joined with spaces and evaluated by bash, as YARN does.
	Commands []string
	// Argv, if set, is run in place of Commands, exactly as it stands.
	Argv []string
	// Env values are subject to YARN's substitutions and to shell expansion.
	Env map[string]string
	// Credentials is a Hadoop token storage file, or empty.
	Credentials []byte
	// Tokens, unless nil, is that file without its secret keys, such as a master's key store. It is not stored beside it.
	// With log aggregation a node keeps this until the logs are saved, and if it is nil, all of Credentials.
	Tokens []byte `json:"-"`
	// Services has the data for auxiliary services, by their names.
	Services map[string][]byte `json:",omitempty"`
}

// Runtime returns the container runtime that the environment asks for, unless that is the plain host.
func (l *LaunchContext) Runtime() string {
	if l == nil {
		return ""
	}
	if runtime := l.Env[images.TypeVariable]; runtime != "default" {
		return runtime
	}
	return ""
}

// ResourceManager is the node's view of its cluster. Each call is one attempt;
// the core decides when to try again, and has at most one call in flight.
type ResourceManager interface {
	Register(ctx context.Context, registration domain.Registration) (domain.Admission, error)
	Heartbeat(ctx context.Context, report domain.Report) (domain.Orders, error)
	Unregister(ctx context.Context) error
	// FreshTokens returns the Hadoop token storage file that it has obtained for an application which outlives its own, or nil. It does not block.
	FreshTokens(app domain.AppID) []byte
}

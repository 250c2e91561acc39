// Package images says what a launch's variables ask of Hadoop's Docker and runC runtimes, and whether the site allows that.
// The node asks at a start, and the warden again before it mounts anything.
package images

// The runtimes.
const (
	Docker = "docker"
	Runc   = "runc"
)

// The networks that a container can have.
const (
	HostNetwork = "host"
	NoNetwork   = "none"
)

// MostLayers is Docker's own limit.
const MostLayers = 128

// Rules are a site's. With the zero value all containers run on the host.
type Rules struct {
	// Docker and Runc are nil unless they are allowed.
	Docker, Runc *Runtime `json:",omitempty"`
	// Default is the runtime of a launch that names none. NoHost forbids the bare host.
	Default string `json:",omitempty"`
	NoHost  bool   `json:",omitempty"`

	// Trusted has what the name of a Docker image must begin with, before a slash. "library" stands for names that have none.
	Trusted []string `json:",omitempty"`
	// Registry serves the names that have no host.
	Registry string `json:",omitempty"`
	// Personal trusts every name, and takes paths too. It is for a node whose only client is the user who started it.
	Personal bool `json:",omitempty"`
	// Update asks the registry for each container, and not once for each application.
	Update bool `json:",omitempty"`
	// EntryPoint is the mode of a launch that names none.
	EntryPoint bool `json:",omitempty"`
	// Domain ends the name of a container that is off the host's network.
	Domain string `json:",omitempty"`
}

// Runtime is what a site says of one.
type Runtime struct {
	// Refusal, unless empty, says why none of its containers can run.
	Refusal string `json:",omitempty"`
	// Image and Network are for a launch that names none.
	Image, Network string   `json:",omitempty"`
	Networks       []string `json:",omitempty"`
	// Mounts and Tmpfs are given to every container.
	Mounts []Mount  `json:",omitempty"`
	Tmpfs  []string `json:",omitempty"`
	// ReadOnly and Writable have what may be mounted, with all beneath it.
	ReadOnly, Writable []string `json:",omitempty"`
}

// AllowsAny reports whether some container could run in an image.
func (r *Rules) AllowsAny() bool { return r.Docker != nil || r.Runc != nil }

// Of returns nil for a runtime that is not allowed.
func (r *Rules) Of(runtime string) *Runtime {
	switch runtime {
	case Docker:
		return r.Docker
	case Runc:
		return r.Runc
	default:
		return nil
	}
}

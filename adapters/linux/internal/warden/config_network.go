package warden

// Tagging says how traffic gets its submitter's tag.
type Tagging struct {
	// File is the mapping file. Without one nothing is tagged.
	File string
	By   TagMechanism
}

// TagMechanism is what firewall rules match.
type TagMechanism string

// The mechanisms.
const (
	// TagByAny uses each one that the host has.
	TagByAny TagMechanism = "auto"
	// TagByClassID needs the net_cls controller of cgroup v1.
	TagByClassID TagMechanism = "classid"
	// TagByPath gives each tag a cgroup in the v2 hierarchy.
	TagByPath TagMechanism = "path"
)

// Shaping limits what containers send through one network interface. Its rates are in megabits a second.
type Shaping struct {
	// Interface is empty if nothing is shaped.
	Interface string
	// Total is the interface's rate, Containers the most for all containers together, and Each what one is sure of.
	Total, Containers, Each int64
	// Strict keeps a container from borrowing what others leave unused.
	Strict bool
}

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

// Loopback says whether what a job binds to loopback is its submitter's alone.
type Loopback struct {
	Private bool
	// Required makes it an error, and not a warning, if the host cannot give that.
	Required bool
}

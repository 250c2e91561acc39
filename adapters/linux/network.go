package linux

import (
	"bobbin/adapters/linux/internal/shape"
	"bobbin/adapters/linux/internal/tagfile"
	"bobbin/adapters/linux/internal/warden"
	"bobbin/domain/tags"
)

// Tagging says how traffic gets its submitter's tag.
type Tagging = warden.Tagging

// TagMechanism is what firewall rules match.
type TagMechanism = warden.TagMechanism

// The mechanisms.
const (
	TagByAny     = warden.TagByAny
	TagByClassID = warden.TagByClassID
	TagByPath    = warden.TagByPath
)

// Loopback says whether what a job binds to loopback is its submitter's alone.
type Loopback = warden.Loopback

// Shaping limits what containers send through one network interface.
type Shaping = shape.Config

// TagMatch is how a firewall rule recognises a tag's traffic.
type TagMatch = warden.TagMatch

// MatchTags says how rules on this host can match the tags of a node, which need not be running.
// Of the configuration it needs StateDir, CgroupRoot and Tagging.
func MatchTags(config Config, all []tags.Tag) ([]TagMatch, error) {
	return warden.MatchTags(config, all)
}

// ReadTags reads a mapping file as a warden does.
func ReadTags(file string) (mapping tags.Mapping, warnings []string, err error) {
	return tagfile.Read(file)
}

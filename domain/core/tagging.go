package core

import (
	"fmt"

	"bobbin/domain"
)

// tagging is the mapping file, as last read. Its fields are a snapshot's too.
type tagging struct {
	File  domain.TagFile
	Timer uint64 // of the next attempt to watch it, after a failure
}

func (c *Core) watchTags() {
	if c.config.Tagging {
		c.call(&c.node, domain.WatchTags{Known: c.tagging.File.Version})
	}
}

func (c *Core) tagsRead(done domain.Done) {
	if done.Err != nil {
		c.tagging.Timer = c.setTimer(domain.Subject{}, lastManagerRetry)
		return
	}
	if c.tagging.File.Version == "" {
		wakeAll(c, c.node.live.Items())
	}
	c.tagging.File = domain.WatchTags{}.ResultOf(done)
	c.watchTags()
}

// chooseTag reports whether a container has its tag, or needs none. Until then, nothing is fetched for it.
func (ct *container) chooseTag(c *Core) bool {
	switch file := &c.tagging.File; {
	case !c.config.Tagging || ct.tag != 0:
		return true
	case file.Version == "" || !ct.idle():
		return false
	case file.Mapping.NeedsGroups(ct.spec.User):
		c.call(ct, domain.LookUpGroups{Container: ct.id(), User: ct.spec.User})
		return false
	default:
		ct.tag = file.Mapping.Choose(ct.spec.User, nil).Tag
		return true
	}
}

func (ct *container) groupsFound(c *Core, done domain.Done) {
	switch {
	case ct.state != domain.ContainerLocalizing:
	case done.Err != nil: // the default tag might be a looser one
		ct.kill(c, domain.ExitLaunchFailed, fmt.Sprintf("The network tag of %q depends on their groups, which could not be found: %s", ct.spec.User, done.Why()))
	default:
		ct.tag = c.tagging.File.Mapping.Choose(ct.spec.User, domain.LookUpGroups{}.ResultOf(done)).Tag
	}
}

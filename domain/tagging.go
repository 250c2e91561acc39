package domain

import (
	"fmt"

	"bobbin/domain/internal/container"
)

// tagging is the mapping file, as last read. Its fields are a snapshot's too.
type tagging struct {
	File  TagFile
	Timer uint64 // of the next attempt to watch it, after a failure
}

// taskLookUpGroups is answered by [GroupsFound], not [Finished].
const taskLookUpGroups Task = "look-up-groups"

func (c *Core) watchTags() {
	if c.tagging.Timer = 0; c.config.Tagging {
		c.do(WatchTags{Known: c.tagging.File.Version})
	}
}

func (c *Core) tagsRead(event TagsRead) {
	if event.Err != "" {
		c.tagging.Timer = c.setTimer(Subject{}, lastManagerRetry)
		return
	}
	if c.tagging.File.Version == "" {
		wakeAll(c, c.node.live.Items())
	}
	c.tagging.File = event.File
	c.watchTags()
}

// chooseTag reports whether a container has its tag, or needs none. Until then, nothing is fetched for it.
func (t *task) chooseTag(c *Core) bool {
	switch file := &c.tagging.File; {
	case !c.config.Tagging || t.tag != 0:
		return true
	case file.Version == "" || !t.idle():
		return false
	case file.Mapping.NeedsGroups(t.spec.User):
		c.begin(t, taskLookUpGroups, LookUpGroups{Container: t.id(), User: t.spec.User})
		return false
	default:
		t.tag = file.Mapping.Choose(t.spec.User, nil).Tag
		return true
	}
}

func (c *Core) groupsFound(event GroupsFound) {
	t := c.containers[event.Container.Subject()]
	if t == nil || t.running != taskLookUpGroups {
		return
	}
	t.running = ""
	c.wake(t)
	switch {
	case t.state != container.Localizing:
	case event.Err != "": // the default tag might be a looser one
		t.kill(c, ExitLaunchFailed, fmt.Sprintf("The network tag of %q depends on their groups, which could not be found: %s", t.spec.User, event.Err))
	default:
		t.tag = c.tagging.File.Mapping.Choose(t.spec.User, event.Groups).Tag
	}
}

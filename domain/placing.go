package domain

import (
	"cmp"
	"slices"

	"bobbin/domain/internal/container"
	"bobbin/domain/internal/disk"
)

// best returns those of some directories that are in the best state, in their order.
func (c *Core) best(dirs []string) []string {
	if !slices.ContainsFunc(c.volumes, func(v *volume) bool { return v.state != disk.Sound }) {
		return dirs
	}
	state := func(dir string) disk.State { return c.volumeAt(dir).state }
	best := state(slices.MinFunc(dirs, func(a, b string) int { return cmp.Compare(state(a), state(b)) }))
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return state(dir) != best })
}

// diskForDownload prefers a disk that the container can see, if it runs already.
func (t *task) diskForDownload(c *Core) string {
	dirs := c.localDirs.next()
	if len(t.dirs.Unseen) > 0 && t.state == container.Running {
		if seen := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return slices.Contains(t.dirs.Unseen, dir) }); len(seen) > 0 {
			dirs = seen
		}
	}
	return c.best(dirs)[0]
}

// chooseDirs returns the directories for a launch. A container stays where it has been, unless that disk has died.
func (t *task) chooseDirs(c *Core) (local, logs []string) {
	local, logs = c.keeping(t.dirs.Work, c.localDirs.next()), c.keeping(t.dirs.Logs, c.logDirs.next())
	for _, r := range t.resources { // it could not see its own resources otherwise
		if dir := r.entry.Disk; r.entry.Visibility != Public && !slices.Contains(local, dir) && c.volumeOf(dir) != nil {
			local = append(local, dir)
		}
	}
	unseen := slices.Clip(t.dirs.Unseen) // this may be the repeat of a launch that was made
	for _, dir := range c.config.LocalDirs {
		if !slices.Contains(local, dir) && !slices.Contains(unseen, dir) {
			unseen = append(unseen, dir)
		}
	}
	t.dirs = ContainerDirs{Work: local[0], Logs: logs[0], Unseen: unseen}
	c.touch(t)
	t.app.useLogDirs(c, logs)
	return local, logs
}

// keeping returns the best of some directories, after the one that a container has used.
func (c *Core) keeping(used string, dirs []string) []string {
	if used == "" || !slices.Contains(dirs, used) || c.volumeAt(used).state == disk.Dead {
		return c.best(dirs)
	}
	return append([]string{used}, slices.DeleteFunc(slices.Clone(c.best(dirs)), func(dir string) bool { return dir == used })...)
}

// suspectDisks follows a failed launch, which had directories to make on all that were in use.
func (c *Core) suspectDisks() {
	for _, v := range c.volumes {
		if v.state != disk.Dead {
			v.suspect(c)
		}
	}
}

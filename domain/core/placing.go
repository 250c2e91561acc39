package core

import (
	"cmp"
	"slices"

	"bobbin/domain"
)

// best returns those of some directories that are in the best state, in their order.
func (c *Core) best(dirs []string) []string {
	state := func(dir string) domain.DiskState { return c.diskAt(dir).state }
	best := state(slices.MinFunc(dirs, func(a, b string) int { return cmp.Compare(state(a), state(b)) }))
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return state(dir) != best })
}

// diskForDownload prefers a disk that the container can see, if it runs already.
func (ct *container) diskForDownload(c *Core) string {
	dirs := c.localDirs.next()
	if len(ct.dirs.Unseen) > 0 && ct.state == domain.ContainerRunning {
		if seen := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return slices.Contains(ct.dirs.Unseen, dir) }); len(seen) > 0 {
			dirs = seen
		}
	}
	return c.best(dirs)[0]
}

// chooseDirs returns the directories for a launch. A container stays where it has been, unless that disk has died.
func (ct *container) chooseDirs(c *Core) (local, logs []string) {
	local, logs = c.keeping(ct.dirs.Work, c.localDirs.next()), c.keeping(ct.dirs.Logs, c.logDirs.next())
	seen := slices.Clip(local)
	for _, r := range ct.resources { // their disks may be too full for its directories
		if dir := r.entry.Disk; r.entry.Visibility != domain.Public && !slices.Contains(seen, dir) {
			seen = append(seen, dir)
		}
	}
	unseen := slices.Clip(ct.dirs.Unseen) // this may be the repeat of a launch that was made
	for _, dir := range c.config.LocalDirs {
		if !slices.Contains(seen, dir) && !slices.Contains(unseen, dir) {
			unseen = append(unseen, dir)
		}
	}
	ct.dirs = domain.ContainerDirs{Work: local[0], Logs: logs[0], Unseen: unseen}
	c.touch(ct)
	ct.app.useLogDirs(c, logs)
	return local, logs
}

// keeping returns the best of some directories, after the one that a container has used.
func (c *Core) keeping(used string, dirs []string) []string {
	if used == "" || !slices.Contains(dirs, used) || c.diskAt(used).state == domain.DiskDead {
		return c.best(dirs)
	}
	return append([]string{used}, slices.DeleteFunc(slices.Clone(c.best(dirs)), func(dir string) bool { return dir == used })...)
}

// suspectDisks follows a failed launch, which had directories to make on all that were in use.
func (c *Core) suspectDisks() {
	for _, d := range c.disks {
		if d.state != domain.DiskDead {
			d.suspect(c)
		}
	}
}

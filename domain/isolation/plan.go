package isolation

import (
	"fmt"
	"path"
	"slices"
)

// Container is what a plan depends on of one launch.
type Container struct {
	Identity
	// Leased means that its uid is the pool's, and AsNode that it is a veteran with the node's own account.
	Leased, AsNode bool
	// Bare means that the host has no name for its uid.
	Bare            bool
	Submitter, Home string
	// Trees has its tenant's directories, and Caches the public ones that it has links into.
	Trees, Caches []string
	// Pooled has its submitter's caches that it has links into.
	Pooled []string
	// Scratch has the directories that it gets blank, beside /tmp and /var/tmp.
	Scratch []string
}

// Seals are what holds for the whole of a view.
type Seals struct {
	// Sealed makes the host read-only and its setuid programs powerless, hides other
	// users' processes, and gives the process its own shared memory and IPC.
	Sealed bool
	// Frozen keeps out what the host mounts later.
	Frozen bool
	// Guarded keeps a sealed process from writing to what the host mounts later. Where the kernel cannot, it does as Frozen does.
	Guarded bool
	// Mute keeps the process from signalling any but its own children, where the kernel can.
	Mute bool
}

// Plan is how a process sees the file system.
type Plan struct {
	Seals
	// Hidden directories look empty, but for the mounts beneath them.
	Hidden []string
	Mounts []Mount
	// Etc has the lines to put before those of the host's files in /etc, by name.
	Etc map[string]string
}

// Mount shows a directory at a path.
type Mount struct {
	Source   Source
	Target   string
	Writable bool
	// Name is that of a new directory, among the container's own.
	Name string
	// From and Follows are for an image, where a source is shown in another place, and perhaps with what the host mounts beneath it later.
	From    string
	Follows bool
}

// Source is what a [Mount] shows.
type Source uint8

// The sources.
const (
	// NodeDir is one of the container's Trees or Caches, in its own place.
	NodeDir Source = iota + 1
	// HostPath is what the host has there now, without what it mounts beneath it later. HostMount is one that may have gone.
	HostPath
	HostMount
	// NewTmp is a new directory that anyone can write, and NewHome one that is the account's alone.
	NewTmp
	NewHome
	// Resource is one of the container's, by its link. Memory is an empty file system.
	Resource
	Memory
	// Pooled is one of the container's Pooled, in its own place, under a layer that takes its changes.
	Pooled
)

// ForWorker keeps a file: URL from reaching what a former tenant has on a withdrawn disk. It has no mounts.
func (h Host) ForWorker() Plan {
	return Plan{
		Seals:  Seals{Sealed: true, Frozen: len(h.Withdrawn) > 0},
		Hidden: append(h.covers(h.Withdrawn), h.Store), // a veteran's worker may have the node's account
	}
}

// ForServices returns what the JVM of auxiliary services sees: the host as it is, with a way to its own Trees and a name for its uid.
func (h Host) ForServices(jvm Container) (p Plan) {
	for _, dir := range jvm.Trees {
		p.Hidden = append(p.Hidden, Barrier(h, path.Dir(dir), &jvm.Identity)...)
	}
	jvm.Trees = slices.DeleteFunc(slices.Clone(jvm.Trees), func(dir string) bool { return !Within(dir, p.Hidden...) })
	p.showNodeDirs(jvm)
	p.nameAccount(h, jvm)
	return p
}

// For returns what a container sees. Without a lease that is the host as it is, but for what would bar the way to its own directories.
func (h Host) For(c Container) (Plan, error) {
	p := Plan{Seals: Seals{Sealed: c.Leased, Guarded: c.Leased, Mute: c.AsNode}, Hidden: h.hiddenFrom(c)}
	if (c.Leased || c.AsNode) && len(h.Withdrawn) > 0 { // or a disk that is mounted again would show
		p.Frozen, p.Hidden = true, h.covers(p.Hidden)
	}
	if len(p.Hidden) > 0 {
		p.showNodeDirs(c)
	}
	if c.Bare {
		p.nameAccount(h, c)
	}
	if !c.Leased {
		return p, nil
	}
	if err := p.showWritablePaths(h); err != nil {
		return Plan{}, err
	}
	p.addPrivate(h, c)
	return p, nil
}

func (h Host) hiddenFrom(c Container) (dirs []string) {
	if c.Leased {
		// Over the system bus an account can have systemd start a service manager for it, outside the container and at every boot.
		return slices.Concat(h.ifThere("/run/dbus"), h.Dirs, h.Barriers)
	}
	for _, dir := range h.Dirs {
		if !slices.Contains(h.Withdrawn, dir) { // which may hang
			dirs = append(dirs, Barrier(h, dir, &c.Identity)...)
		}
	}
	if c.AsNode {
		return slices.Concat(dirs, h.Dirs, []string{h.Store})
	}
	return dirs
}

func (h Host) ifThere(name string) []string {
	if target := h.Resolve(name); target != "" {
		return []string{target}
	}
	return nil
}

func (p *Plan) showNodeDirs(c Container) {
	for _, dir := range c.Trees {
		p.Mounts = append(p.Mounts, Mount{Source: NodeDir, Target: dir, Writable: true})
	}
	for _, dir := range c.Caches {
		p.Mounts = append(p.Mounts, Mount{Source: NodeDir, Target: dir})
	}
	for i, dir := range c.Pooled {
		p.Mounts = append(p.Mounts, Mount{Source: Pooled, Name: fmt.Sprint("cache-", i), Target: dir, Writable: true})
	}
}

// nameAccount gives a bare uid a name, without which Java cannot log in.
func (p *Plan) nameAccount(h Host, c Container) {
	// The C library would ask this daemon first, and take its word that there is no such user.
	p.Hidden = append(p.Hidden, h.ifThere("/var/run/nscd")...)
	p.Etc = accountLines(h.nameOf(c), c)
}

// nameOf gives the shared account the node's name, since that is who HDFS expects under Hadoop's default executor.
func (h Host) nameOf(c Container) string {
	if c.Leased {
		return c.Submitter
	}
	return h.NodeName
}

func accountLines(name string, c Container) map[string]string {
	return map[string]string{
		"passwd": fmt.Sprintf("%s:x:%d:%d::%s:/bin/bash\n", name, c.UID, c.GID, c.Home),
		"group":  fmt.Sprintf("%s:x:%d:\n", name, c.GID),
	}
}

// showWritablePaths leaves read-only what has been mounted on them from a shared file system.
func (p *Plan) showWritablePaths(h Host) error {
	if len(h.Writable) == 0 {
		return nil
	}
	mounted, err := h.FileSystems()
	if err != nil {
		return err
	}
	for _, dir := range h.Writable {
		p.Mounts = append(p.Mounts, Mount{Source: HostPath, Target: dir, Writable: !mounted.HolderOf(dir).IsShared()})
	}
	for _, f := range mounted {
		if f.IsShared() && Within(f.Point, h.Writable...) && !Within(f.Point, p.Hidden...) {
			p.Mounts = append(p.Mounts, Mount{Source: HostMount, Target: f.Point})
		}
	}
	return nil
}

// addPrivate gives the container a new /tmp, /var/tmp, HOME and scratch directories. Being new, they hold no link that could misdirect a mount.
func (p *Plan) addPrivate(h Host, c Container) {
	add := func(source Source, name, target string) {
		if target != "" {
			p.Mounts = append(p.Mounts, Mount{Source: source, Name: name, Target: target, Writable: true})
		}
	}
	add(NewTmp, "tmp", h.Tmp)
	add(NewTmp, "var-tmp", h.VarTmp)
	add(NewHome, "home", c.Home)
	for i, target := range c.Scratch {
		add(NewTmp, fmt.Sprint("scratch-", i), target)
		p.Hidden = append(p.Hidden, Barrier(h, path.Dir(target), nil)...)
	}
}

package isolation

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"bobbin/domain/images"
)

// Guest is what a plan depends on of one launch in an image.
type Guest struct {
	Container
	// Account is what the host calls its uid, unless that is Bare.
	Account string
	// Mounts have been allowed, and those of the host's paths are free of links.
	Mounts []images.Mount
	Tmpfs  []string
	// Listed has the entries of the site's lists of what may be mounted.
	Listed []string
}

// Furnishing is what is added to an image for one container. It sees nothing else of the host.
type Furnishing struct {
	// Mounts of the kinds [NewTmp] and [NewHome] are plain directories of its root.
	Mounts []Mount
	// Etc has the lines to put before those of the image's files in /etc, by name.
	Etc map[string]string
	// HostEtc has the paths of the host's files that take the place of the image's there.
	HostEtc map[string]string
}

// InImage returns what a container gets besides its image.
func (h Host) InImage(g Guest) (Furnishing, error) {
	var own Plan
	own.showNodeDirs(g.Container)
	own.Mounts = append(own.Mounts, Mount{Source: NewTmp, Target: "/tmp"}, Mount{Source: NewTmp, Target: "/var/tmp"})
	if g.Leased {
		own.Mounts = append(own.Mounts, Mount{Source: NewHome, Target: g.Home})
	}
	for _, dir := range g.Scratch {
		own.Mounts = append(own.Mounts, Mount{Source: NewTmp, Target: dir})
	}
	for _, dir := range g.Tmpfs {
		own.Mounts = append(own.Mounts, Mount{Source: Memory, Target: dir, Writable: true})
	}
	name := h.nameOf(g.Container)
	if !g.Leased && !g.Bare {
		name = g.Account
	}
	f := Furnishing{
		Mounts: own.Mounts, Etc: accountLines(name, g.Container),
		HostEtc: map[string]string{"hosts": "/etc/hosts", "resolv.conf": "/etc/resolv.conf"},
	}
	for _, mount := range g.Mounts {
		if err := f.add(h, g, mount); err != nil {
			return Furnishing{}, err
		}
	}
	return f, nil
}

func (f *Furnishing) add(h Host, g Guest, m images.Mount) error {
	dir, file := path.Split(m.Target)
	switch {
	case m.IsResource(): // which others may share
		f.Mounts = append(f.Mounts, Mount{Source: Resource, From: m.Source, Target: m.Target})
	case g.Bare && Within(m.Source, h.ifThere("/var/run/nscd")...): // which would deny that there is such a user
	case Within(m.Source, h.Dirs...) && m.Source == m.Target: // it has its own share of that there already
	case Within(m.Source, h.Dirs...), Within(m.Source, h.Store), g.Leased && Within(m.Source, h.ifThere("/run/dbus")...):
		return fmt.Errorf("the mount at %.300q is refused: the node keeps that source from containers", m.Target)
	case !g.reaches(h, m.Source):
		return fmt.Errorf("the mount at %.300q is refused: its source lies in a directory that the container's account may not enter", m.Target)
	case dir == "/etc/" && f.Etc[file] != "": // the host's has no line for a pool user
		f.HostEtc[file] = m.Source
	default:
		return f.addHostPath(h, g.Container, m)
	}
	return nil
}

// reaches reports whether the account could walk from an entry of the site's lists down to a path. Root's mount would skip that way.
func (g *Guest) reaches(h Host, name string) bool {
	for ; name != "/" && !slices.Contains(g.Listed, name); name = path.Dir(name) {
		if inode, found := h.Stat(path.Dir(name)); !found || !g.mayEnter(inode) {
			return false
		}
	}
	return true
}

// addHostPath keeps what the host mounts later from a pool user, since nothing would take the uid's files back from there.
func (f *Furnishing) addHostPath(h Host, c Container, m images.Mount) error {
	if c.Leased && m.Writable {
		mounted, err := h.FileSystems()
		if err != nil {
			return err
		}
		if mounted.HolderOf(m.Source).IsShared() || slices.ContainsFunc(mounted, func(f FileSystem) bool { return f.IsShared() && Within(f.Point, m.Source) }) {
			return fmt.Errorf("the mount at %.300q is refused for writing: hosts share its file system, where a pool user's files would pass to the uid's next tenant", m.Target)
		}
	}
	f.Mounts = append(f.Mounts, Mount{Source: HostPath, From: m.Source, Target: m.Target, Writable: m.Writable, Follows: m.Follows && !c.Leased})
	for _, hidden := range h.covers(h.hiddenFrom(c)) {
		if hidden != m.Source && Within(hidden, m.Source) {
			f.Mounts = append(f.Mounts, Mount{Source: Memory, Target: path.Join(m.Target, strings.TrimPrefix(hidden, m.Source))})
		}
	}
	return nil
}

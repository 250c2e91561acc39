// Package shape limits what containers send through a network interface, with an HTB class for each.
//
// The kernel keeps all the state: the classes, and a table from cgroups to classes. So both outlive Bobbin.
package shape

import (
	"errors"
	"fmt"
	"sync"

	"github.com/cilium/ebpf"
	"github.com/vishvananda/netlink"

	"bobbin/adapters/linux/internal/cgroup"
)

// Config says how to shape. Its rates are in megabits a second.
type Config struct {
	// Interface is empty if nothing is shaped.
	Interface string
	// Total is the interface's rate, Containers the most for all containers together, and Each what one is sure of.
	Total, Containers, Each int64
	// Strict keeps a container from borrowing what others leave unused.
	Strict bool
}

// Shaper is one node's hold on an interface.
type Shaper struct {
	config Config
	qdisc  qdisc
	table  *ebpf.Map

	mutex   sync.Mutex
	classes map[cgroup.Group]class
	taken   map[uint16]bool
}

type class struct {
	cgroupID uint64
	minor    uint16
}

// Open installs the qdisc, or takes over the one that the same owner left. The containers keep
// their classes or get one, all at the rates that now apply. Any other class is removed.
func Open(config Config, owner string, containers []cgroup.Group) (*Shaper, error) {
	link, err := netlink.LinkByName(config.Interface)
	if err != nil {
		return nil, err
	}
	s := &Shaper{config: config, qdisc: qdisc{link: link, owner: owner}, classes: map[cgroup.Group]class{}, taken: map[uint16]bool{}}
	if s.table, err = s.qdisc.claim(); err != nil {
		return nil, err
	}
	if err = s.setSharedClasses(); err == nil {
		err = s.resume(containers)
	}
	if err != nil {
		s.table.Close()
		if len(containers) == 0 {
			err = errors.Join(err, s.qdisc.withdraw())
		}
		return nil, err
	}
	return s, nil
}

// Withdraw removes what an owner left on an interface, if both are still there.
func Withdraw(name, owner string) error {
	link, err := netlink.LinkByName(name)
	if errors.As(err, &netlink.LinkNotFoundError{}) {
		return nil
	} else if err != nil {
		return err
	}
	return qdisc{link: link, owner: owner}.withdraw()
}

func (s *Shaper) setSharedClasses() error {
	c, others := s.config, s.config.Total-s.config.Containers
	if others <= 0 { // as in Hadoop
		others = c.Total
	}
	if err := s.qdisc.setClass(rootClass, 0, c.Total, c.Total); err != nil {
		return err
	}
	return errors.Join(s.qdisc.setClass(defaultClass, rootClass, others, c.Total), s.qdisc.setClass(containersClass, rootClass, c.Containers, c.Containers))
}

func (s *Shaper) resume(containers []cgroup.Group) error {
	var (
		left   = map[uint64]uint16{}
		id     uint64
		target uint32
	)
	entries := s.table.Iterate()
	for entries.Next(&id, &target) {
		left[id] = uint16(target)
	}
	err := entries.Err()
	for _, group := range containers {
		id, failure := group.ID()
		if minor, found := left[id]; found {
			s.classes[group], s.taken[minor] = class{cgroupID: id, minor: minor}, true
			delete(left, id)
		}
		err = errors.Join(err, failure)
	}
	if err != nil {
		return err
	}
	for id, minor := range left {
		err = errors.Join(err, s.remove(class{cgroupID: id, minor: minor}))
	}
	for _, group := range containers {
		err = errors.Join(err, s.Add(group))
	}
	return err
}

// Add gives a container's cgroup a class, unless it has one.
func (s *Shaper) Add(group cgroup.Group) error {
	id, err := group.ID()
	if err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	c, found := s.classes[group]
	if found && c.cgroupID != id { // the name has been used before
		if err := s.remove(c); err != nil {
			return err
		}
	} else if !found {
		for c.minor = firstOwnClass; s.taken[c.minor]; c.minor++ {
		}
	}
	c.cgroupID = id
	// The table goes first here and last in remove, so that after a crash it knows of every class.
	if err := s.table.Put(id, handle(c.minor)); err != nil {
		return fmt.Errorf("note a traffic class, of which there can be %d: %w", maxContainers, err)
	}
	s.classes[group], s.taken[c.minor] = c, true
	ceiling := s.config.Containers
	if s.config.Strict {
		ceiling = s.config.Each
	}
	return s.qdisc.setClass(c.minor, containersClass, s.config.Each, ceiling)
}

func (s *Shaper) remove(c class) error {
	if err := s.qdisc.removeClass(c.minor); err != nil {
		return err
	}
	if err := s.table.Delete(c.cgroupID); err != nil && !errors.Is(err, ebpf.ErrKeyNotExist) {
		return err
	}
	delete(s.taken, c.minor)
	return nil
}

// Release removes the classes of the chosen cgroups.
func (s *Shaper) Release(chosen func(cgroup.Group) bool) (err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for group, c := range s.classes {
		if !chosen(group) {
			continue
		}
		if failure := s.remove(c); failure != nil {
			err = errors.Join(err, failure)
		} else {
			delete(s.classes, group)
		}
	}
	return err
}

// Close gives the interface its default qdisc again, unless a container still has a class.
func (s *Shaper) Close() error {
	defer s.table.Close()
	if len(s.classes) > 0 {
		return nil
	}
	return s.qdisc.withdraw()
}

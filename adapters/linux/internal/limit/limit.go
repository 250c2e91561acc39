// Package limit holds containers to their memory, processor and process limits.
// Each controller is used in whichever cgroup hierarchy the host has it.
package limit

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/domain"
)

// Rules says which limits apply. With the zero value none does.
type Rules struct {
	Memory bool
	// Shares divides a busy host's processors by vcores.
	Shares bool
	// CoresPerVCore, unless zero, caps a container even on an idle host. Cores, unless zero, caps all together.
	CoresPerVCore, Cores float64
	// Processes, unless zero, bounds each container's processes and threads.
	Processes int64
}

// The controllers.
const (
	memory = "memory"
	cpu    = "cpu"
	pids   = "pids"
)

func (r Rules) controllers() (wanted []string) {
	if r.Memory {
		wanted = append(wanted, memory)
	}
	if r.Shares || r.capsCPU() {
		wanted = append(wanted, cpu)
	}
	if r.Processes > 0 {
		wanted = append(wanted, pids)
	}
	return wanted
}

func (r Rules) capsCPU() bool { return r.CoresPerVCore > 0 || r.Cores > 0 }

// Limiter sets the limits of one node's containers. It is safe for concurrent use.
type Limiter struct {
	rules   Rules
	tree    cgroup.Group
	unified []string // the controllers that are used in v2
	// Legacy has the node's cgroup in each v1 hierarchy, by controller, whether or not the rules need it now.
	Legacy map[string]cgroup.Group
	// Notices say which limits the host cannot give, and why.
	Notices []string

	weighing sync.Mutex
}

// Options says where a [Limiter] works.
type Options struct {
	Rules Rules
	// Tree is the node's cgroup in v2. Those in v1 get its name.
	Tree cgroup.Group
	// Earlier is the last run's [Limiter.Legacy], which is kept while it has containers.
	Earlier map[string]cgroup.Group
	// MayMove lets the process move itself into a leaf, if it is all that keeps Tree's parent from handing controllers down.
	MayMove bool
}

var without = map[string]string{
	memory: "memory is limited only by polling",
	cpu:    "processor time is not shared by vcores",
	pids:   "the number of processes is not limited",
}

// Open finds the controllers. It fails if a cap on processor time is asked for and cannot be had, since nothing can stand in for one.
func Open(options Options) (*Limiter, error) {
	l := &Limiter{rules: options.Rules, tree: options.Tree}
	if err := l.findLegacy(options.Earlier); err != nil {
		return nil, err
	}
	for _, controller := range l.rules.controllers() {
		if l.Legacy[controller] != "" {
			continue
		}
		switch err := l.obtain(controller, options.MayMove); {
		case err == nil:
			l.unified = append(l.unified, controller)
		case controller == cpu && l.rules.capsCPU():
			return l, fmt.Errorf("the settings cap processor time, but %w", err)
		default:
			l.Notices = append(l.Notices, fmt.Sprintf("%s, since %v", without[controller], err))
		}
	}
	return l, l.capTree()
}

// Place is where one container's processes are.
type Place struct {
	UID domain.UID
	// Group is its cgroup in v2, beneath the tree.
	Group cgroup.Group
}

// Size is what a container's limits derive from.
type Size struct {
	domain.Capacity
	// Opportunistic gives it the least share of a busy host's processors.
	Opportunistic bool
}

// Confine sets a container's limits, or changes them. It returns the v1 cgroups that its first process must be born in too.
func (l *Limiter) Confine(at Place, capacity Size) (join []cgroup.Group, err error) {
	if err := l.handDown(at.Group.Parent()); err != nil {
		return nil, err
	}
	for _, controller := range l.rules.controllers() {
		group, legacy := l.groupFor(at, controller)
		if group == "" || controller == memory && capacity.MemoryMB <= 0 {
			continue
		}
		if legacy {
			if err = errors.Join(group.Parent().Make(), group.Make()); !slices.Contains(join, group) {
				join = append(join, group)
			}
		}
		if err == nil {
			err = l.set(controller, group, legacy, capacity)
		}
		if err != nil {
			return nil, fmt.Errorf("set its %s limit: %w", controller, err)
		}
	}
	return join, nil
}

func (l *Limiter) set(controller string, group cgroup.Group, legacy bool, capacity Size) error {
	switch controller {
	case memory:
		return limitMemory(group, legacy, capacity.MemoryMB<<20)
	case cpu:
		return l.limitCPU(group, legacy, int64(max(capacity.VCores, 1)), capacity.Opportunistic)
	default:
		return setNumber(group, "pids.max", l.rules.Processes)
	}
}

// groupFor returns "" if the host cannot give the controller.
func (l *Limiter) groupFor(at Place, controller string) (group cgroup.Group, legacy bool) {
	if tree := l.Legacy[controller]; tree != "" {
		return tree.Child(legacyPrefix(at.UID) + at.Group.Name()), true
	}
	if slices.Contains(l.unified, controller) {
		return at.Group, false
	}
	return "", false
}

// Release follows the removal of a container's cgroup in v2.
func (l *Limiter) Release(at Place) (err error) {
	for controller := range maps.Keys(l.Legacy) {
		group, _ := l.groupFor(at, controller)
		err = errors.Join(err, group.Remove())
	}
	l.weighAncestors(at.Group)
	return err
}

// ProcessLimit returns a container's limit if a fork has been refused at it, or else zero.
func (l *Limiter) ProcessLimit(at Place) int64 {
	if group, _ := l.groupFor(at, pids); group != "" && group.Count("pids.events", "max") > 0 {
		return group.Count("pids.max", "")
	}
	return 0
}

func setNumber(group cgroup.Group, file string, number int64) error {
	return group.Set(file, strconv.FormatInt(number, 10))
}

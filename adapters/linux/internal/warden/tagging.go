package warden

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/adapters/linux/internal/tagfile"
	"bobbin/domain"
	"bobbin/domain/tags"
)

// tagger has the cgroups that give traffic its tag. With its zero value nothing is tagged.
type tagger struct {
	byPath bool
	// To tag by class id, own is the warden's net_cls cgroup. Beneath it is classes, and beneath that one for each tag.
	own, classes cgroup.Group
	file         *tagfile.Follower

	mutex    sync.Mutex
	prepared map[tags.Tag]bool
}

func (t *tagger) isOn() bool { return t.byPath || t.classes != "" }

// prepareTag makes a tag's cgroups, once.
func (w *Warden) prepareTag(tag tags.Tag) error {
	t := &w.tagger
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.prepared[tag] {
		return nil
	}
	var err error
	if t.byPath {
		err = w.addBranch(branchFor(w.cgroups, tag))
	}
	if class := branchFor(t.classes, tag); t.classes != "" && err == nil {
		if err = errors.Join(t.classes.Make(), class.Make()); err == nil {
			err = class.Set("net_cls.classid", strconv.FormatUint(uint64(tag), 10))
		}
	}
	if err != nil {
		return fmt.Errorf("make a cgroup for the network tag %s: %w", tag, err)
	}
	t.prepared[tag] = true
	return nil
}

func (w *Warden) addBranch(branch cgroup.Group) error {
	if err := errors.Join(w.cgroups.Make(), branch.Make()); err != nil {
		return err
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !slices.Contains(w.branches, branch) {
		w.branches = append(w.branches, branch)
	}
	return nil
}

// admit has a command born in a new cgroup, with its tag. It needs root.
func (w *Warden) admit(command *sandbox.Command, uid domain.UID, name string, tag tags.Tag) (inCgroup, error) {
	t, branch := &w.tagger, w.cgroups
	if t.isOn() {
		if tag == 0 {
			return inCgroup{}, errors.New("network tagging is on, and the request has no tag")
		}
		// It may be from the mapping that an earlier run had.
		if err := w.prepareTag(tag); err != nil {
			return inCgroup{}, err
		}
	}
	if t.classes != "" {
		command.Join = append(command.Join, branchFor(t.classes, tag))
	}
	if t.byPath {
		// A new one would look the same, and match no rule.
		if branch = branchFor(w.cgroups, tag); !branch.Exists() {
			return inCgroup{}, fmt.Errorf("the cgroup %s has been removed; restart Bobbin, then load the firewall's rules again", branch)
		}
	}
	g := w.onBranch(branch, uid, name)
	return g, g.admit(command)
}

// admit has a command born as the container's first process.
func (l *launch) admit(command *sandbox.Command) error {
	w := l.warden
	if !w.privileged {
		return w.container(l.Placement).processes().admit(command)
	}
	g, err := w.admit(command, l.Tenant.UID, l.Container.String(), l.Tag)
	if err != nil {
		return err
	}
	if err = w.shape(g.group); err != nil {
		command.Cgroup.Close()
	}
	return err
}

// close removes the net_cls cgroups that are unused. Rules know only their numbers.
func (t *tagger) close() {
	if t.classes == "" {
		return
	}
	classes, _ := t.classes.Children(branchPrefix) // or the next run does
	for _, class := range append(classes, t.classes) {
		class.RemoveIfUnused()
	}
}

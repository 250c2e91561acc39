package warden

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/limit"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/adapters/linux/internal/tagfile"
	"bobbin/domain"
	"bobbin/domain/tags"
)

// tagger is the provision of the cgroups that give traffic its tag.
type tagger struct {
	warden *Warden
	byPath bool
	// To tag by class id, own is the warden's net_cls cgroup. Beneath it is classes, and beneath that one for each tag.
	own, classes cgroup.Group
	file         *tagfile.Follower

	mutex    sync.Mutex
	prepared map[tags.Tag]bool
}

// prepare makes a tag's cgroups, once.
func (t *tagger) prepare(tag tags.Tag) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.prepared[tag] {
		return nil
	}
	var err error
	if t.byPath {
		err = t.warden.addBranch(branchFor(t.warden.cgroups, tag))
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

func (t *tagger) admit(b *birth) error {
	if b.tag == 0 {
		return errors.New("network tagging is on, and the request has no tag")
	}
	// It may be from the mapping that an earlier run had.
	if err := t.prepare(b.tag); err != nil {
		return err
	}
	if t.classes != "" {
		b.command.Join = append(b.command.Join, branchFor(t.classes, b.tag))
	}
	if t.byPath {
		// A new one would look the same, and match no rule.
		b.branch = branchFor(b.branch, b.tag)
		if !b.branch.Exists() {
			return fmt.Errorf("the cgroup %s has been removed; restart Bobbin, then load the firewall's rules again", b.branch)
		}
	}
	return nil
}

// A process has its tag by where it is born, so the tag goes with it.

func (*tagger) give(limit.Place, domain.Launch, *sandbox.Command) error { return nil }
func (*tagger) takeBack(limit.Place) error                              { return nil }
func (*tagger) scrub(cgroup.Group, domain.UID) error                    { return nil }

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

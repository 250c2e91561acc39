package core

import (
	"cmp"
	"slices"
	"strings"

	"bobbin/domain"
)

// These bound what calls can add to one container, since each of its records repeats it.
const (
	maxResources    = 10_000
	maxResourceText = 4 << 20
)

// revise returns a copy of the course to change, since records share the old one.
func (ct *container) revise(c *Core) *domain.RunHistory {
	course := &domain.RunHistory{}
	if ct.course != nil {
		*course = *ct.course
	}
	ct.course = course
	c.touch(ct)
	return course
}

func (ct *container) next() *domain.Program {
	if ct.course == nil {
		return nil
	}
	return ct.course.Next
}

func (ct *container) previous() *domain.Program {
	if ct.course == nil {
		return nil
	}
	return ct.course.Previous
}

func (c *Core) revise(caller domain.AppID, revision *domain.Revision) *domain.RefusalError {
	ct, refusal := c.reach(caller, revision.Container)
	if refusal == nil {
		refusal = ct.checkRevision(revision)
	}
	if refusal != nil {
		return refusal
	}
	switch revision.Kind {
	case domain.Localize:
		ct.add(c, revision.Resources)
	case domain.Reinitialize:
		c.lastHandle++
		c.write(domain.KeepLaunch{Handle: c.lastHandle, Inherits: ct.launch})
		ct.plan(c, &domain.Program{Launch: c.lastHandle, Resources: merge(ct.spec.Resources, revision.Resources), Retry: revision.Retry, Image: revision.Image}, revision.Tentative)
	case domain.Restart:
		course := ct.revise(c)
		course.Retries, course.Retried = 0, nil
		ct.move(c, onStop, "to restart")
	case domain.RollBack:
		ct.plan(c, ct.previous(), false)
	case domain.Commit:
		c.write(domain.DropLaunch{Handle: ct.previous().Launch})
		ct.revise(c).Previous = nil
	}
	return nil
}

func (ct *container) checkRevision(revision *domain.Revision) *domain.RefusalError {
	refuseAs := func(why string, args ...any) *domain.RefusalError {
		return refuse(domain.RefusedInvalid, "Cannot %s %s: "+why, append([]any{revision.Kind, ct.id()}, args...)...)
	}
	all := slices.Concat(ct.spec.Resources, revision.Resources, cmp.Or(ct.course, &domain.RunHistory{}).Adding)
	switch kind := revision.Kind; {
	case !slices.Contains([]domain.RevisionKind{domain.Localize, domain.Reinitialize, domain.Restart, domain.RollBack, domain.Commit}, kind):
		return refuseAs("there is no such change")
	case ct.state != domain.ContainerRunning && (ct.state != domain.ContainerLaunching || kind != domain.Localize): // its command may already be seen to run
		return refuseAs("it is %s, and not running", ct.state)
	case ct.next() != nil:
		return refuseAs("it is being re-initialized")
	case ct.spec.Opportunistic:
		return refuseAs("it is opportunistic")
	case (kind == domain.RollBack || kind == domain.Commit) && ct.previous() == nil:
		return refuseAs("no re-initialization awaits a commit")
	case len(revision.Resources) > 0 && (len(all) > maxResources || domain.TextOf(all) > maxResourceText):
		return refuseAs("it would have more than %d resources, or %d bytes of their names and URLs", maxResources, maxResourceText)
	}
	if err := domain.CheckProgram(revision.Resources, revision.Runtime, revision.Image); err != nil {
		return refuseAs("%v", err)
	}
	return nil
}

// merge returns both lists by link, with the newer where they clash.
func merge(older, newer []domain.ResourceRequest) []domain.ResourceRequest {
	all := slices.Concat(newer, older)
	slices.SortStableFunc(all, func(a, b domain.ResourceRequest) int { return strings.Compare(a.Link, b.Link) })
	return slices.CompactFunc(all, func(a, b domain.ResourceRequest) bool { return a.Link == b.Link })
}

// plan sets the program to run next. Resources that were on their way wait until that is settled.
func (ct *container) plan(c *Core, next *domain.Program, tentative bool) {
	ct.abandonNext(c)
	course := ct.revise(c)
	course.Next, course.Tentative = next, tentative
	course.Failed = nil
}

// abandonNext also lets go of all downloads that are not the present program's.
func (ct *container) abandonNext(c *Core) {
	ct.releaseComing(c)
	if next := ct.next(); next != nil {
		if previous := ct.previous(); previous == nil || previous.Launch != next.Launch {
			c.write(domain.DropLaunch{Handle: next.Launch})
		}
		ct.revise(c).Next = nil
	}
}

// endCourse keeps only what an application may still ask about.
func (ct *container) endCourse(c *Core) {
	if ct.course == nil || ct.course.Next == nil && ct.course.Previous == nil && len(ct.course.Adding)+ct.course.Unlinked == 0 {
		return
	}
	ct.abandonNext(c)
	if previous := ct.previous(); previous != nil {
		c.write(domain.DropLaunch{Handle: previous.Launch})
	}
	course := ct.revise(c)
	*course = domain.RunHistory{Failed: course.Failed, Relaunches: course.Relaunches}
}

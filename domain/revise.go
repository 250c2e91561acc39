package domain

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"bobbin/domain/internal/container"
)

// Revision is an application's change to what a running container has or does.
type Revision struct {
	Container ContainerID
	Kind      RevisionKind
	// Resources are added to those that it has. A new program's replace any with the same link.
	Resources []ResourceRequest `json:",omitempty"`
	// The rest describe a new program.
	Retry   *RetryPolicy `json:",omitempty"`
	Runtime string       `json:",omitempty"`
	// Tentative keeps the old program until a commit, and returns to it if the new one fails.
	Tentative bool `json:",omitempty"`
}

// RevisionKind says what a [Revision] does.
type RevisionKind string

// The kinds.
const (
	Localize     RevisionKind = "localize"
	Reinitialize RevisionKind = "reinitialize"
	Restart      RevisionKind = "restart"
	RollBack     RevisionKind = "roll-back"
	Commit       RevisionKind = "commit"
)

// Program is all that a re-initialization replaces.
type Program struct {
	Launch    LaunchHandle
	Resources []ResourceRequest `json:",omitempty"`
	Retry     *RetryPolicy      `json:",omitempty"`
}

// Course is how a container has departed from running its first program once. It is stored, and never changed once it has been.
type Course struct {
	// Next runs as soon as its resources are there. Previous is what a roll-back returns to, and may be Next too.
	Next, Previous *Program `json:",omitempty"`
	// Tentative makes the present program the previous one when Next takes over.
	Tentative bool `json:",omitempty"`
	// Adding are resources on their way. Unlinked counts those at the end of the spec's that have come, and have no link yet.
	Adding   []ResourceRequest `json:",omitempty"`
	Unlinked int               `json:",omitempty"`
	Failed   []ResourceStatus  `json:",omitempty"`
	// Relaunches counts all runs but the first. Retries counts those that the present program's policy granted, at the times in Retried.
	Relaunches, Retries int         `json:",omitempty"`
	Retried             []time.Time `json:",omitempty"`
	// Pause comes before the next run.
	Pause time.Duration `json:",omitempty"`
}

// These bound what calls can add to one container, since each of its records repeats it.
const (
	maxResources    = 10_000
	maxResourceText = 4 << 20
)

func textOf(requests []ResourceRequest) (bytes int) {
	for i := range requests {
		r := &requests[i]
		bytes += len(r.Link) + len(r.Source.Scheme) + len(r.Source.Authority) + len(r.Source.Path) + len(r.Source.Pattern)
	}
	return bytes
}

// revise returns a copy of the course to change, since records share the old one.
func (t *task) revise(c *Core) *Course {
	course := &Course{}
	if t.course != nil {
		*course = *t.course
	}
	t.course = course
	c.touch(t)
	return course
}

func (t *task) next() *Program {
	if t.course == nil {
		return nil
	}
	return t.course.Next
}

func (t *task) previous() *Program {
	if t.course == nil {
		return nil
	}
	return t.course.Previous
}

func (c *Core) revise(caller AppID, revision *Revision) *RefusalError {
	t, refusal := c.reach(caller, revision.Container)
	if refusal == nil {
		refusal = t.checkRevision(revision)
	}
	if refusal != nil {
		return refusal
	}
	switch revision.Kind {
	case Localize:
		t.add(c, revision.Resources)
	case Reinitialize:
		c.lastHandle++
		c.write(KeepLaunch{Handle: c.lastHandle, Inherits: t.launch})
		t.plan(c, &Program{Launch: c.lastHandle, Resources: merge(t.spec.Resources, revision.Resources), Retry: revision.Retry}, revision.Tentative)
	case Restart:
		course := t.revise(c)
		course.Retries, course.Retried = 0, nil
		t.move(c, container.Stop, "to restart")
	case RollBack:
		t.plan(c, t.previous(), false)
	case Commit:
		c.write(DropLaunch{Handle: t.previous().Launch})
		t.revise(c).Previous = nil
	}
	return nil
}

func (t *task) checkRevision(revision *Revision) *RefusalError {
	refuseAs := func(why string, args ...any) *RefusalError {
		return refuse(RefusedInvalid, "Cannot %s %s: "+why, append([]any{revision.Kind, t.id()}, args...)...)
	}
	all := slices.Concat(t.spec.Resources, revision.Resources, cmp.Or(t.course, &Course{}).Adding)
	switch kind := revision.Kind; {
	case !slices.Contains([]RevisionKind{Localize, Reinitialize, Restart, RollBack, Commit}, kind):
		return refuseAs("there is no such change")
	case t.state != container.Running && (t.state != container.Launching || kind != Localize): // its command may already be seen to run
		return refuseAs("it is %s, and not running", container.Lifecycle.States[t.state])
	case t.next() != nil:
		return refuseAs("it is being re-initialized")
	case t.spec.Opportunistic:
		return refuseAs("it is opportunistic")
	case (kind == RollBack || kind == Commit) && t.previous() == nil:
		return refuseAs("no re-initialization awaits a commit")
	case len(revision.Resources) > 0 && (len(all) > maxResources || textOf(all) > maxResourceText):
		return refuseAs("it would have more than %d resources, or %d bytes of their names and URLs", maxResources, maxResourceText)
	}
	if err := checkProgram(revision.Resources, revision.Runtime); err != nil {
		return refuseAs("%v", err)
	}
	return nil
}

// merge returns both lists by link, with the newer where they clash.
func merge(older, newer []ResourceRequest) []ResourceRequest {
	all := slices.Concat(newer, older)
	slices.SortStableFunc(all, func(a, b ResourceRequest) int { return strings.Compare(a.Link, b.Link) })
	return slices.CompactFunc(all, func(a, b ResourceRequest) bool { return a.Link == b.Link })
}

// plan sets the program to run next. Resources that were on their way wait until that is settled.
func (t *task) plan(c *Core, next *Program, tentative bool) {
	t.abandonNext(c)
	course := t.revise(c)
	course.Next, course.Tentative, course.Failed = next, tentative, nil
}

// abandonNext also lets go of all downloads that are not the present program's.
func (t *task) abandonNext(c *Core) {
	t.releaseComing(c)
	if next := t.next(); next != nil {
		if previous := t.previous(); previous == nil || previous.Launch != next.Launch {
			c.write(DropLaunch{Handle: next.Launch})
		}
		t.revise(c).Next = nil
	}
}

// endCourse keeps only what an application may still ask about.
func (t *task) endCourse(c *Core) {
	if t.course == nil || t.course.Next == nil && t.course.Previous == nil && len(t.course.Adding)+t.course.Unlinked == 0 {
		return
	}
	t.abandonNext(c)
	if previous := t.previous(); previous != nil {
		c.write(DropLaunch{Handle: previous.Launch})
	}
	course := t.revise(c)
	*course = Course{Failed: course.Failed, Relaunches: course.Relaunches}
}

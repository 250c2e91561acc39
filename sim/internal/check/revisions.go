package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"bobbin/domain"
	"bobbin/ports"
	"bobbin/sim/internal/host"
)

// course is what has been asked of a container beyond one run at one size.
type course struct {
	// permits counts the runs that calls have asked for and that have not happened, and asked all of them.
	permits, asked   int
	retries, allowed int
	programs         []*ports.LaunchContext // beside its first
	between          bool                   // its last run has been cleared away
	restarted        *host.Group            // the run that an acknowledged restart must end
	update           domain.ContainerUpdate // the newest that the node has acknowledged
	least            int64                  // the lowest limit that any update has had
}

func (c *container) changes() *course {
	if c.course == nil {
		c.course = &course{}
	}
	return c.course
}

// Allows notes what a start lets the node do to a container.
func (n *Node) Allows(spec *domain.ContainerSpec) {
	if spec.Retry != nil {
		n.container(spec.ID).changes().allow(spec.Retry)
	}
	if spec.Opportunistic {
		n.container(spec.ID).excuses |= opportunistic
	}
}

func (c *course) allow(policy *domain.RetryPolicy) {
	switch {
	case policy == nil:
	case policy.Window > 0: // it limits only their rate
		c.allowed = math.MaxInt32
	default:
		c.allowed = max(c.allowed, int(policy.Most))
	}
}

// Revising tells of a revision that has reached the node.
func (n *Node) Revising(revision *domain.Revision, launch *ports.LaunchContext) {
	c := n.container(revision.Container)
	course, runs := c.changes(), 0
	switch revision.Kind {
	case domain.Reinitialize:
		course.programs = append(course.programs, launch)
		if course.allow(revision.Retry); revision.Tentative {
			runs++ // for its roll-back
		}
		runs++
	case domain.Restart, domain.RollBack:
		runs++
	}
	if course.permits, course.asked = course.permits+runs, course.asked+runs; runs > 0 {
		c.excuses |= revised
	}
}

// Revised tells of one that the node has acknowledged.
func (n *Node) Revised(revision *domain.Revision) {
	if c := n.container(revision.Container); revision.Kind == domain.Restart {
		c.changes().restarted = c.group
	}
}

// Updating tells of an update that has reached the node.
func (n *Node) Updating(update domain.ContainerUpdate) {
	c := n.container(update.ID)
	if c.changes(); update.Opportunistic {
		c.excuses |= opportunistic
	}
	c.asksGPUs = c.asksGPUs || update.Capacity.GPUs() > 0
	limit := update.Capacity.MemoryMB << 20
	if c.course.least = min(cmp.Or(c.course.least, limit), limit); c.uses > limit {
		c.excuses |= overLimit
	}
}

// Updated tells of one that the node has acknowledged.
func (n *Node) Updated(update domain.ContainerUpdate) {
	if course := n.container(update.ID).changes(); update.Version > course.update.Version {
		course.update = update
	}
}

// mayRunAgain spends a retry, or one of the runs that were asked for.
func (c *container) mayRunAgain() bool {
	course, last := c.course, c.group
	switch {
	case course == nil || last == nil || last.Alive():
		return false
	case (!last.Wrote || last.Code != 0 && !last.Terminated || c.excuses&codeLost != 0) && course.retries < course.allowed*(course.asked+1):
		course.retries++
	case course.permits > 0:
		course.permits--
	default:
		return false
	}
	return true
}

func (c *container) isBetweenRuns() bool { return c.course != nil && c.course.between }

func (c *container) owns(secrets *ports.LaunchContext) bool {
	return secrets == c.secrets || c.course != nil && slices.Contains(c.course.programs, secrets)
}

// linkedAfterRevisions requires a program's own resources, and allows others that its container has had.
func (n *Node) linkedAfterRevisions(g *host.Group, requests []domain.ResourceRequest) {
	for i := range requests {
		if at := slices.IndexFunc(g.Links, func(link domain.Link) bool { return link.Name == requests[i].Link }); at >= 0 {
			n.linked(g, g.Links[at], &requests[i])
		} else {
			n.Fail(InUse, "%s starts without its resource %s", g.ID, requests[i].Link)
		}
	}
	n.linking(g, g.Links)
}

func (n *Node) linking(g *host.Group, links []domain.Link) {
	for _, link := range links {
		switch f := n.host.Entry(link.Target.ID); {
		case f == nil && n.host.Vanished[link.Target.ID], !g.Alive():
		case f == nil || !f.Whole:
			n.Fail(InUse, "%s is given its resource %s, which is missing or incomplete", g.ID, link.Name)
		case f.Entry.Visibility != domain.Public && (!f.IsFor(g.Tenant) || !slices.Contains(g.Disks, f.Disk.Name)):
			n.Fail(Isolation, "%s is given %s, which it has no way to see", g.ID, f)
		}
	}
}

// unrevised describes a container that runs on as it was, although the node has acknowledged a change.
func (n *Node) unrevised() error {
	var memory int64
	var opportunist *host.Group
	for _, g := range n.host.Groups {
		if !n.isBusy(g) {
			continue
		}
		if memory += g.Limit; g.Opportunistic {
			opportunist = g
		}
		switch course := n.container(g.ID).course; {
		case course == nil:
		case course.restarted == g:
			return fmt.Errorf("%s still runs, though its restart was acknowledged", g.ID)
		case course.update.Version > 0 && course.update.Version == n.container(g.ID).version &&
			(g.Limit != course.update.Capacity.MemoryMB<<20 || g.Opportunistic != course.update.Opportunistic):
			return fmt.Errorf("%s still has its old limits, though its update was acknowledged", g.ID)
		}
	}
	if opportunist != nil && memory > n.config.Capacity.MemoryMB<<20 {
		return fmt.Errorf("%s is opportunistic, and still runs on a node that is overcommitted", opportunist.ID)
	}
	return nil
}

package domain

import (
	"cmp"
	"slices"

	"bobbin/domain/internal/cache"
	"bobbin/domain/internal/container"
)

// ResourceStatus says how far one of a container's resources has got.
type ResourceStatus struct {
	Link string
	// Ready is false while it is on its way, and after a Failure.
	Ready   bool   `json:",omitempty"`
	Failure string `json:",omitempty"`
}

// These bound what a container remembers of failed downloads.
const maxFailures, maxFailureText = 100, 2000

// add asks for resources to be linked into a running container. They become its application's
// own, since it sees only those public caches that it had links into at its launch.
func (t *task) add(c *Core, requests []ResourceRequest) {
	course := t.revise(c)
	course.Adding = slices.Clone(course.Adding)
	taken := make(map[string]Source, len(t.spec.Resources))
	for _, request := range slices.Concat(t.spec.Resources, course.Adding) {
		taken[request.Link] = request.Source
	}
	for _, request := range requests {
		switch source, isTaken := taken[request.Link]; {
		case !isTaken:
			course.Failed = withoutLink(course.Failed, request.Link)
			request.Visibility, request.Upload, taken[request.Link] = Application, false, request.Source
			course.Adding = append(course.Adding, request)
		case source != request.Source:
			course.Failed = withFailure(course.Failed, request.Link, "Another resource has that name")
		}
	}
}

// without leaves out the requests whose links others have.
func without(requests, others []ResourceRequest) []ResourceRequest {
	taken := make(map[string]bool, len(others))
	for _, other := range others {
		taken[other.Link] = true
	}
	return slices.DeleteFunc(slices.Clone(requests), func(r ResourceRequest) bool { return taken[r.Link] })
}

func withoutLink(failed []ResourceStatus, link string) []ResourceStatus {
	return slices.DeleteFunc(slices.Clone(failed), func(s ResourceStatus) bool { return s.Link == link })
}

func withFailure(failed []ResourceStatus, link, why string) []ResourceStatus {
	failed = append(withoutLink(failed, link), ResourceStatus{Link: link, Failure: shorten(why, maxFailureText)})
	return failed[max(len(failed)-maxFailures, 0):]
}

func (t *task) noteFailure(c *Core, link, why string) {
	course := t.revise(c)
	course.Failed = withFailure(course.Failed, link, why)
}

// awaited returns what a running container waits for: its next program's resources, or those that it is to be given.
func (t *task) awaited() (requests []ResourceRequest, credentials LaunchHandle) {
	if next := t.course.Next; next != nil {
		return next.Resources, next.Launch
	}
	return t.course.Adding, t.launch
}

// gather fetches them while the container runs on, and acts on those that have come or failed.
func (t *task) gather(c *Core) {
	if t.course == nil {
		return
	}
	requests, credentials := t.awaited()
	for _, request := range requests[len(t.coming):] {
		request.Upload = false // its launch sees to that
		r := c.findResource(&request, t)
		if r == nil {
			r = c.newResource(&request, t, credentials)
		}
		t.coming = append(t.coming, r)
		r.addHolder(c, t)
	}
	if t.next() != nil {
		t.gatherNext(c)
	} else {
		t.gatherAdditions(c)
	}
}

func (r *resource) whyLost() string { return cmp.Or(r.failure, "Could not keep "+r.source.String()) }

func (t *task) gatherNext(c *Core) {
	if at := slices.IndexFunc(t.coming, func(r *resource) bool { return r.state >= cache.Stale }); at >= 0 {
		t.noteFailure(c, t.next().Resources[at].Link, t.coming[at].whyLost())
		t.abandonNext(c)
	} else if !slices.ContainsFunc(t.coming, func(r *resource) bool { return r.state == cache.Fetching }) {
		t.move(c, container.Stop, "to run another program")
	}
}

func (t *task) gatherAdditions(c *Core) {
	// Those that come while links are being made share the next record.
	if t.course.Unlinked > 0 || !slices.ContainsFunc(t.coming, func(r *resource) bool { return r.state != cache.Fetching }) {
		return
	}
	course, spec, coming := t.revise(c), *t.spec, t.coming
	requests := course.Adding
	course.Adding, t.coming, spec.Resources, t.spec = nil, nil, slices.Clip(spec.Resources), &spec
	for i, r := range coming {
		switch {
		case r.state == cache.Fetching:
			course.Adding, t.coming = append(course.Adding, requests[i]), append(t.coming, r)
		case r.state >= cache.Stale:
			course.Failed = withFailure(course.Failed, requests[i].Link, r.whyLost())
		case slices.Contains(t.dirs.Unseen, r.entry.Disk):
			course.Failed = withFailure(course.Failed, requests[i].Link, "It lies in "+r.entry.Disk+", which was out of use when the container started")
		default:
			spec.Resources, t.resources = append(spec.Resources, requests[i]), append(t.resources, r)
			course.Unlinked++
		}
	}
	t.release(c, coming)
}

func (t *task) releaseComing(c *Core) {
	coming := t.coming
	t.coming = nil
	t.release(c, coming)
}

func (t *task) resourceStatuses() []ResourceStatus {
	course := cmp.Or(t.course, &Course{})
	statuses, at := []ResourceStatus{}, map[string]int{}
	note := func(status ResourceStatus) {
		if i, listed := at[status.Link]; listed {
			statuses[i] = status
		} else {
			at[status.Link], statuses = len(statuses), append(statuses, status)
		}
	}
	for i, request := range t.spec.Resources {
		fetched := t.state >= container.Launching || i < len(t.resources) && t.resources[i].state != cache.Fetching && t.resources[i].isOffered()
		note(ResourceStatus{Link: request.Link, Ready: fetched && i < len(t.spec.Resources)-course.Unlinked})
	}
	for _, request := range course.Adding {
		note(ResourceStatus{Link: request.Link})
	}
	for _, status := range course.Failed {
		note(status)
	}
	return statuses
}

package core

import (
	"cmp"
	"slices"

	"bobbin/domain"
)

// These bound what a container remembers of failed downloads.
const maxFailures, maxFailureText = 100, 2000

// add asks for resources to be linked into a running container. They become its application's
// own, since it sees only those public caches that it had links into at its launch.
func (ct *container) add(c *Core, requests []domain.ResourceRequest) {
	course := ct.revise(c)
	course.Adding = slices.Clone(course.Adding)
	taken := make(map[string]domain.Source, len(ct.spec.Resources))
	for _, request := range slices.Concat(ct.spec.Resources, course.Adding) {
		taken[request.Link] = request.Source
	}
	for _, request := range requests {
		switch source, isTaken := taken[request.Link]; {
		case !isTaken:
			course.Failed = withoutLink(course.Failed, request.Link)
			request.Visibility, request.Upload = domain.Application, false
			taken[request.Link] = request.Source
			course.Adding = append(course.Adding, request)
		case source != request.Source:
			course.Failed = withFailure(course.Failed, request.Link, "Another resource has that name")
		}
	}
}

// without leaves out the requests whose links others have.
func without(requests, others []domain.ResourceRequest) []domain.ResourceRequest {
	taken := make(map[string]bool, len(others))
	for _, other := range others {
		taken[other.Link] = true
	}
	return slices.DeleteFunc(slices.Clone(requests), func(r domain.ResourceRequest) bool { return taken[r.Link] })
}

func withoutLink(failed []domain.ResourceStatus, link string) []domain.ResourceStatus {
	return slices.DeleteFunc(slices.Clone(failed), func(s domain.ResourceStatus) bool { return s.Link == link })
}

func withFailure(failed []domain.ResourceStatus, link, why string) []domain.ResourceStatus {
	failed = append(withoutLink(failed, link), domain.ResourceStatus{Link: link, Failure: shorten(why, maxFailureText)})
	return failed[max(len(failed)-maxFailures, 0):]
}

func (ct *container) noteFailure(c *Core, link, why string) {
	course := ct.revise(c)
	course.Failed = withFailure(course.Failed, link, why)
}

// awaited returns what a running container waits for: its next program's resources, or those that it is to be given.
func (ct *container) awaited() (requests []domain.ResourceRequest, credentials domain.LaunchHandle) {
	if next := ct.course.Next; next != nil {
		return next.Resources, next.Launch
	}
	return ct.course.Adding, ct.launch
}

// gather fetches them while the container runs on, and acts on those that have come or failed.
func (ct *container) gather(c *Core) {
	if ct.course == nil {
		return
	}
	requests, credentials := ct.awaited()
	for _, request := range requests[len(ct.coming):] {
		request.Upload = false // its launch sees to that
		r := c.findResource(&request, ct)
		if r == nil {
			r = c.newResource(&request, ct, credentials)
		}
		ct.coming = append(ct.coming, r)
		r.addHolder(c, ct)
	}
	if ct.next() != nil {
		ct.gatherNext(c)
	} else {
		ct.gatherAdditions(c)
	}
}

func (r *resource) whyLost() string { return cmp.Or(r.Failure, "Could not keep "+r.source.String()) }

func (ct *container) gatherNext(c *Core) {
	if at := slices.IndexFunc(ct.coming, func(r *resource) bool { return r.state >= domain.ResourceStale }); at >= 0 {
		ct.noteFailure(c, ct.next().Resources[at].Link, ct.coming[at].whyLost())
		ct.abandonNext(c)
	} else if !slices.ContainsFunc(ct.coming, func(r *resource) bool { return r.state == domain.ResourceFetching }) {
		ct.move(c, onStop, "to run another program")
	}
}

func (ct *container) gatherAdditions(c *Core) {
	// Those that come while links are being made share the next record.
	if ct.course.Unlinked > 0 || !slices.ContainsFunc(ct.coming, func(r *resource) bool { return r.state != domain.ResourceFetching }) {
		return
	}
	course, spec := ct.revise(c), new(*ct.spec)
	spec.Resources = slices.Clip(spec.Resources)
	ct.spec = spec
	requests, coming := course.Adding, ct.coming
	course.Adding, ct.coming = nil, nil
	for i, r := range coming {
		switch {
		case r.state == domain.ResourceFetching:
			course.Adding, ct.coming = append(course.Adding, requests[i]), append(ct.coming, r)
		case r.state >= domain.ResourceStale:
			course.Failed = withFailure(course.Failed, requests[i].Link, r.whyLost())
		case slices.Contains(ct.dirs.Unseen, r.entry.Disk):
			course.Failed = withFailure(course.Failed, requests[i].Link, "It lies in "+r.entry.Disk+", which was out of use when the container started")
		default:
			spec.Resources, ct.resources = append(spec.Resources, requests[i]), append(ct.resources, r)
			course.Unlinked++
		}
	}
	ct.release(c, coming)
}

func (ct *container) releaseComing(c *Core) {
	coming := ct.coming
	ct.coming = nil
	ct.release(c, coming)
}

func (ct *container) resourceStatuses() []domain.ResourceStatus {
	course := cmp.Or(ct.course, &domain.RunHistory{})
	statuses, at := []domain.ResourceStatus{}, map[string]int{}
	note := func(status domain.ResourceStatus) {
		if i, listed := at[status.Link]; listed {
			statuses[i] = status
		} else {
			at[status.Link], statuses = len(statuses), append(statuses, status)
		}
	}
	for i, request := range ct.spec.Resources {
		fetched := ct.state >= domain.ContainerLaunching || i < len(ct.resources) && ct.resources[i].state != domain.ResourceFetching && ct.resources[i].isOffered()
		note(domain.ResourceStatus{Link: request.Link, Ready: fetched && i < len(ct.spec.Resources)-course.Unlinked})
	}
	for _, request := range course.Adding {
		note(domain.ResourceStatus{Link: request.Link})
	}
	for _, status := range course.Failed {
		note(status)
	}
	return statuses
}

package core

import (
	"cmp"

	"bobbin/domain"
)

var uploadObstacles = map[domain.UploadResult]string{
	domain.UploadForbidden:   "its source is neither the submitter's nor public",
	domain.UploadSwitchedOff: "the node's settings do not allow it",
	domain.UploadDirectory:   "it is a directory",
	domain.UploadLate:        "it was still unfinished when its time ran out",
}

// upload is a resource's part in the shared cache.
type upload struct {
	// Asker is the last application to ask for it, so that a thousand containers cause one upload.
	Asker  domain.AppID `json:",omitzero"`
	Wanted bool         `json:",omitempty"`
	// Obstacle is why it must not begin, or go on.
	Obstacle domain.UploadResult `json:",omitempty"`
}

// shareable is equal for the requests of one container that mean the same download.
type shareable struct {
	source     domain.Source
	visibility domain.Visibility
}

// uploadsOf returns what a container may have uploaded. One marked request speaks for its duplicates.
func (c *Core) uploadsOf(spec *domain.ContainerSpec) map[shareable]bool {
	uploads := map[shareable]bool{}
	for i := range spec.Resources {
		switch request := &spec.Resources[i]; {
		case !request.Upload:
		case !c.config.SharedCache.Allows(request.Visibility):
			countUpload(&c.counts, domain.UploadSwitchedOff, "")
		default:
			uploads[shareable{request.Source, request.Visibility}] = true
		}
	}
	return uploads
}

func (r *resource) askUpload(c *Core, app domain.AppID) {
	if r.upload.Asker != app && r.state != domain.ResourcePublishing {
		r.upload.Asker, r.upload.Wanted = app, true
		c.wake(r)
	}
}

// obstacleOf applies Hadoop's rule for who may publish. That a resource is PUBLIC was checked when it was fetched.
func obstacleOf(o domain.Origin, visibility domain.Visibility) domain.UploadResult {
	switch {
	case o.Directory:
		return domain.UploadDirectory
	case visibility != domain.Public && !o.Owned && !o.Public:
		return domain.UploadForbidden
	default:
		return ""
	}
}

// publish skips in the very step that led to publishing, so a stored upload has passed the check of its origin.
func (r *resource) publish(c *Core) {
	switch {
	case r.busy():
	case !c.config.SharedCache.Allows(r.entry.Visibility):
		r.endUpload(c, onSkip, domain.UploadSwitchedOff, "")
	case r.upload.Obstacle != "" || c.node.Stopping:
		r.endUpload(c, onSkip, cmp.Or(r.upload.Obstacle, domain.UploadLate), "")
	default:
		c.call(r, domain.Publish{Entry: r.entry, MaxBytes: r.bytes})
	}
}

func (r *resource) abandonUpload(c *Core) {
	if r.state == domain.ResourcePublishing {
		r.upload.Obstacle = cmp.Or(r.upload.Obstacle, domain.UploadLate)
		c.cancel(r, domain.OpPublish)
	}
}

func (r *resource) published(c *Core, done domain.Done) {
	publication := domain.Publish{}.ResultOf(done)
	switch {
	case done.Err != nil && r.upload.Obstacle != "":
		r.endUpload(c, onFail, r.upload.Obstacle, "")
	case done.Err != nil:
		r.endUpload(c, onFail, domain.UploadFailed, done.Why())
	case publication.Present:
		r.endUpload(c, onPublished, domain.UploadPresent, "the shared cache already has "+publication.Checksum)
	default:
		r.endUpload(c, onPublished, domain.UploadDone, "uploaded as "+publication.Checksum)
	}
}

func (r *resource) endUpload(c *Core, cause trigger, result domain.UploadResult, detail string) {
	detail = r.source.String() + ": " + cmp.Or(detail, uploadObstacles[result])
	if cause != onPublished {
		detail = "Did not upload " + detail
	}
	countUpload(&c.counts, result, detail)
	if r.state == domain.ResourcePublishing { // or it has been discarded meanwhile
		r.move(c, cause, detail)
	}
}

// trim deletes the archive that was kept for the upload.
func (r *resource) trim(c *Core) {
	switch {
	case !r.marked || r.source.Type == domain.File:
		r.move(c, onTrimmed, "")
	case r.idle():
		c.call(r, domain.DropOriginal{Entry: r.entry})
	}
}

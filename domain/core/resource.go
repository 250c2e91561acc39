package core

import (
	"container/list"
	"fmt"
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/domain/internal/lifecycle"
	"bobbin/domain/internal/set"
	"bobbin/domain/tags"
)

// resource is one download, shared by all containers that may see it.
type resource struct {
	work
	resourceFacts
	state   domain.ResourceState
	entry   domain.CacheEntry
	source  domain.Source
	tag     tags.Tag
	bytes   int64
	holders set.Set[*container]

	unused *list.Element // its place in the eviction order, if it has one
	used   time.Time

	marked bool // it was fetched for an upload
	upload upload
	listed *domain.Image // if it is a manifest that has come

	content domain.Content  // if it is pooled, and has come
	aliases []domain.Source // that have turned out to have that content, the oldest first
}

type resourceFacts struct {
	Credentials domain.LaunchHandle // of the container that asked first
	Asker       domain.AppID        `json:"For,omitzero"` // that container's
	Failure     string              `json:",omitempty"`   // what its holders are told, unless they can fetch it again
	Blameless   bool                `json:",omitempty"`   // the failure is the node's own
	WasHeld     bool                `json:",omitempty"`   // since the node started
	Pull        *domain.Pull        `json:",omitempty"`   // while it is fetched for an image
	As          domain.UID          `json:",omitempty"`   // while its download holds that lease
}

var resourceLife = lifecycle.Compile("resource",
	from(domain.ResourceNew).To(domain.ResourceFetching, onFetch),
	from(domain.ResourceFetching).To(domain.ResourceReady, onFetched),
	from(domain.ResourceFetching).To(domain.ResourceStale, onFail),
	from(domain.ResourceReady).To(domain.ResourcePublishing, onPublish),
	from(domain.ResourcePublishing).To(domain.ResourceTrimming, onPublished),
	from(domain.ResourcePublishing).To(domain.ResourceTrimming, onSkip),
	from(domain.ResourcePublishing).To(domain.ResourceTrimming, onFail),
	from(domain.ResourceTrimming).To(domain.ResourceReady, onTrimmed),
	from(domain.ResourceNew, domain.ResourceFetching, domain.ResourceReady, domain.ResourcePublishing, domain.ResourceTrimming).To(domain.ResourceStale, onDiscard),
	from(domain.ResourceReady, domain.ResourceStale).To(domain.ResourceGone, onRelease),
	from(domain.ResourceStale).To(domain.ResourceRemoving, onRemove),
	from(domain.ResourceRemoving).To(domain.ResourceGone, onRemoved),
)

func (r *resource) subject() domain.Subject { return r.entry.ID.Subject() }

func (r *resource) isHeld() bool { return r.holders.Len() > 0 }

func (r *resource) move(c *Core, cause trigger, detail string) {
	was := r.filing()
	move(c, r, resourceLife, &r.state, cause, detail)
	r.reindex(c, was)
}

// reindex lists a resource with its application until that need not wait for it. A staged one's removal needs no uid.
func (r *resource) reindex(c *Core, was filing) {
	c.caches.refile(r, was)
	if r.entry.OutlivesApps() {
		return
	}
	if a := c.apps[r.entry.App]; a != nil {
		if r.state == domain.ResourceGone || r.entry.Staged() && !r.isOffered() {
			a.resources.Remove(r)
		} else {
			a.resources.Add(r)
		}
		c.wake(a)
	}
}

func (r *resource) wakeApp(c *Core) {
	if a := c.apps[r.entry.App]; a != nil {
		c.wake(a)
	}
}

func (r *resource) act(c *Core) {
	r.releaseLease(c)
	switch held := r.holders.Len() > 0; r.state {
	case domain.ResourceFetching:
		if !held {
			r.discard(c, "no container waits for it")
		} else if r.idle() {
			c.call(r, domain.Fetch{
				Entry: r.entry, Source: r.source, Credentials: r.Credentials, For: r.Asker, Upload: r.marked, Tag: r.tag, Pull: r.Pull,
				As: r.As, Known: project(c.possibleTwins(r), func(twin *resource) domain.Content { return twin.content }),
			})
		}
	case domain.ResourceReady:
		if r.upload.Wanted {
			r.upload.Wanted = false
			r.move(c, onPublish, "")
		} else {
			r.rest(c)
		}
	case domain.ResourcePublishing:
		r.publish(c)
	case domain.ResourceTrimming:
		r.trim(c)
	case domain.ResourceStale:
		if r.isStranded(c) {
			r.wakeApp(c)
		} else if !held && r.idle() {
			r.move(c, onRemove, "")
		}
	case domain.ResourceRemoving:
		if r.idle() {
			c.call(r, domain.RemoveResource{Entry: r.entry})
		}
	}
}

// isStranded reports whether only a dead disk keeps it. A removal there could hang, and hold up those on the others.
func (r *resource) isStranded(c *Core) bool {
	d := c.localDisk(r.entry.Disk)
	return r.state == domain.ResourceStale && r.holders.Len() == 0 && r.idle() && d != nil && d.state == domain.DiskDead
}

// discard stops offering a resource. Those who hold it keep it.
func (r *resource) discard(c *Core, why string) {
	if r.state >= domain.ResourceStale {
		return
	}
	c.cancel(r, domain.OpFetch)
	c.cancel(r, domain.OpPublish)
	r.move(c, onDiscard, why)
}

// lose gives up a whole entry that is not on its disk any more, which may be the first sign of that disk's death.
func (r *resource) lose(c *Core, why string) {
	r.discard(c, why)
	if d := c.localDisk(r.entry.Disk); d != nil {
		d.suspect(c)
	}
}

func (r *resource) answered(c *Core, done domain.Done) {
	switch done.Op {
	case domain.OpFetch:
		r.fetched(c, done)
	case domain.OpPublish:
		r.published(c, done)
	case domain.OpDropOriginal:
		r.trimmed(c, done)
	case domain.OpRemoveResource:
		r.removed(c, done)
	default:
		unforeseen(done)
	}
}

func (r *resource) fetched(c *Core, done domain.Done) {
	if r.source.Type == domain.Manifest && r.state == domain.ResourceFetching {
		done = r.recall(c, done)
	}
	download := domain.Fetch{}.ResultOf(done)
	switch d := c.localDisk(r.entry.Disk); {
	case r.state != domain.ResourceFetching: // cancelled
	case done.Err != nil:
		// Its holders keep what was written until the disk has been checked, so a full one is seen full.
		c.counts.FailedDownloads++
		r.Failure = fmt.Sprintf("Could not fetch %s: %s", r.source, done.Why())
		r.Blameless = done.FailedAs(domain.Shortage) || done.FailedAs(domain.Cramped)
		r.move(c, onFail, r.Failure)
		if done.Err.Lacking > 0 {
			r.tellHolders(c, d.makeRoom(c, done.Err.Lacking))
		} else {
			d.doubted = append(d.doubted, r)
		}
		d.suspect(c)
	default:
		c.counts.Downloads++
		r.bytes = download.Bytes
		r.arrive(c, &download)
		d.took(c, r.bytes)
	}
}

func (r *resource) arrive(c *Core, download *domain.Download) {
	switch twin := c.twinOf(r, download.Content); {
	case twin != nil:
		r.countFetched(c, twin.bytes)
		r.yieldTo(c, twin)
	case download.Skipped:
		r.startOver(c)
	default:
		r.used, r.content = c.now, download.Content
		r.listed, r.Pull = download.Image, nil
		if r.marked {
			r.upload.Obstacle = obstacleOf(download.Origin, r.entry.Visibility)
		}
		r.move(c, onFetched, "")
		r.countFetched(c, r.bytes)
	}
}

func (r *resource) countFetched(c *Core, bytes int64) {
	for _, ct := range r.holders.Items() {
		c.wake(ct)
		if ct.state == domain.ContainerLocalizing {
			ct.Missing--
			ct.Localization.FetchedFiles++
			ct.Localization.FetchedBytes += bytes
		}
	}
}

// tellHolders fails the containers that wait for a lost download or, if there is hope, lets them try again.
func (r *resource) tellHolders(c *Core, hope bool) {
	status := domain.ExitInvalid
	if r.Blameless {
		status = domain.ExitAborted
	}
	for _, ct := range slices.Clone(r.holders.Items()) {
		ct.loseDownload(c, status, r.Failure, hope || r.failedForAnother(ct))
	}
}

func (r *resource) trimmed(c *Core, done domain.Done) {
	switch {
	case r.state != domain.ResourceTrimming:
	case done.Err != nil && r.failures+1 < cleanupAttempts:
		c.retry(r, lastRetry)
	default: // what is left goes with the entry
		r.move(c, onTrimmed, done.Why())
	}
}

func (r *resource) removed(c *Core, done domain.Done) {
	if !c.cleanedUp(r, done, r.entry.Tenant.UID) {
		return
	}
	r.move(c, onRemoved, done.Why())
	if d := c.localDisk(r.entry.Disk); d != nil && d.Headroom < 0 {
		d.suspect(c)
	}
}

func (r *resource) timeUp(c *Core) { r.abandonUpload(c) }

func (r *resource) record() domain.Record {
	if r.state == domain.ResourceGone {
		return nil
	}
	return domain.ResourceRecord{
		Entry: r.entry, State: r.state, Source: r.source, Bytes: r.bytes, Used: r.used, Marked: r.marked, Tag: r.tag, Image: r.listed,
		Content: r.content,
	}
}

func resourceFrom(r domain.ResourceRecord) *resource {
	return &resource{
		state: r.State, entry: r.Entry, source: r.Source, bytes: r.Bytes, used: r.Used, marked: r.Marked, tag: r.Tag,
		upload: upload{Asker: r.Entry.App}, listed: r.Image, content: r.Content,
	}
}

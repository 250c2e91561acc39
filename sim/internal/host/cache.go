package host

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"bobbin/domain"
)

// Fetch implements [ports.Host].
func (h *Host) Fetch(ctx context.Context, fetch domain.Fetch, _ []byte) (domain.Download, error) {
	begun, whole, err := h.Outcome()
	if ctx.Err() != nil {
		return domain.Download{}, ctx.Err()
	}
	if !begun {
		return domain.Download{}, err
	}
	entry := fetch.Entry
	tag, refusal := h.Tagging.carry(fetch.Tag)
	if err := errors.Join(refusal, h.admit(fetch.Tenant())); err != nil {
		return domain.Download{}, err
	}
	if fetch.Pull != nil {
		image, refusal := h.pull(&fetch)
		if refusal != nil || fetch.Source.Type == domain.Manifest {
			return domain.Download{Image: image}, cmp.Or(refusal, err)
		}
	}
	size, origin, exists := h.outside.Download(fetch.Source)
	if !exists { // by then the entry's directory has been made
		size, whole, err = directory, false, errors.New("no such file")
	}
	var download domain.Download
	if entry.Pooled && exists {
		download.Content = h.outside.Content(fetch.Source)
		if download.Skipped = slices.Contains(fetch.Known, download.Content); download.Skipped {
			size, whole = Size{Inodes: 1}, false
		}
	}
	disk := h.disk(entry.Disk)
	failure := h.remove(true, true, func(f *File) bool { return f.Kind == Cached && f.Entry.ID == entry.ID })
	if failure == nil && errors.Is(disk.room(size), errFull) {
		return domain.Download{}, disk.lackOfRoom(size)
	}
	if failure == nil && entry.Visibility == domain.Application {
		failure = h.ensure(AppDir, entry.App, entry.Tenant, disk)
	}
	if failure == nil {
		failure = h.create(&File{
			Kind: Cached, App: entry.App, Entry: entry, Source: fetch.Source, Owner: entry.Tenant, Disk: disk, Size: size, Whole: whole,
			Tag: tag, Content: download.Content, Original: fetch.Upload && fetch.Source.Type == domain.Archive,
		})
	}
	if failure != nil {
		return domain.Download{}, domain.Shortage.Mark(failure)
	}
	if download.Bytes = size.Bytes; fetch.Upload {
		download.Origin = origin
	}
	return download, err
}

func (d *Disk) lackOfRoom(size Size) error {
	err := &domain.CallError{Kind: domain.Cramped, Text: errFull.Error()}
	if size.Bytes > d.Capacity.Bytes/2 || size.Inodes > d.Capacity.Inodes/2 {
		err.Kind = domain.Oversized
	}
	switch space := d.space(); {
	case size.Bytes > d.Capacity.Bytes || size.Inodes > d.Capacity.Inodes:
	case size.Inodes > space.FreeInodes:
		err.Lacking = d.Capacity.Bytes
	default:
		err.Lacking = size.Bytes - space.FreeBytes
	}
	return err
}

// RemoveResource implements [ports.Host].
func (h *Host) RemoveResource(_ context.Context, remove domain.RemoveResource) error {
	f := h.Entry(remove.Entry.ID)
	if f != nil && f.Owner.UID != remove.Entry.Tenant.UID {
		f = nil
	}
	err := h.removeCall(func(other *File) bool { return other == f })
	if f != nil && (f.Entry.Visibility == domain.Public || f.Entry.Pooled) && h.Entry(f.Entry.ID) == nil {
		f.changed = h.agenda.Now()
		h.unsynced = append(slices.DeleteFunc(h.unsynced, func(old *File) bool { return !h.isRecent(old.changed) }), f)
	}
	return err
}

func (h *Host) missing(links []domain.Link, parts ...domain.CacheEntry) (ids []domain.ResourceID) {
	note := func(id domain.ResourceID) {
		if f := h.Entry(id); f == nil || f.Aside || f.Disk.Broken || f.Disk.isWithdrawn() {
			ids = append(ids, id)
		}
	}
	for i := range links {
		note(links[i].Target.ID)
	}
	for i := range parts {
		note(parts[i].ID)
	}
	return ids
}

// Vanish deletes the whole copies of a file behind the node's back, as a cleaner of /tmp does.
func (h *Host) Vanish(name string) {
	_ = h.remove(true, true, func(f *File) bool { // one on a broken disk stays
		if f.Kind != Cached || f.Entry.Name != name || !f.Whole || f.Disk.Broken {
			return false
		}
		h.Vanished[f.Entry.ID] = true
		return true
	})
}

// Publish implements [ports.Publisher].
func (h *Host) Publish(ctx context.Context, publish domain.Publish) (domain.Publication, error) {
	_, whole, err := h.Outcome()
	f := h.Entry(publish.Entry.ID)
	switch {
	case ctx.Err() != nil:
		return domain.Publication{}, ctx.Err()
	case !whole:
		return domain.Publication{}, err
	case f == nil || !f.Whole || f.Owner.UID != publish.Entry.Tenant.UID:
		return domain.Publication{}, errors.New("no such file")
	case f.Disk.Broken:
		return domain.Publication{}, errBroken
	case f.Size.Bytes > publish.MaxBytes:
		return domain.Publication{}, fmt.Errorf("%s has grown", f.Entry.Name)
	case f.Source.Type == domain.Archive && !f.Original:
		return domain.Publication{}, fmt.Errorf("%s is a directory", f.Entry.Name)
	}
	return h.outside.Upload(f), err
}

// DropOriginal implements [ports.Host].
func (h *Host) DropOriginal(_ context.Context, drop domain.DropOriginal) error {
	_, whole, err := h.Outcome()
	switch f := h.Entry(drop.Entry.ID); {
	case f == nil || !whole:
	case f.Disk.Broken:
		return errBroken
	default:
		f.Original = false
	}
	return err
}

// place returns what a survey tells of a cache entry.
func (f *File) place() domain.CacheEntry {
	entry := f.Entry
	entry.Name = ""
	return entry
}

// SharedCache is a cluster's. Files of one name have the same bytes. The zero value is empty.
type SharedCache struct{ names []string }

// Has reports whether a file has been uploaded.
func (s *SharedCache) Has(name string) bool { return slices.Contains(s.names, name) }

// Add uploads a file.
func (s *SharedCache) Add(name string) domain.Publication {
	sum := sha256.Sum256([]byte(name))
	publication := domain.Publication{Checksum: hex.EncodeToString(sum[:]), Present: s.Has(name)}
	if !publication.Present {
		s.names = append(s.names, name)
	}
	return publication
}

// Content returns what a source comes to, whatever the host has of it.
func (h *Host) Content(source domain.Source) domain.Content { return h.outside.Content(source) }

package domain

import "bobbin/domain/tags"

// The names of these calls.
const (
	OpFetch          Op = "fetch"
	OpRemoveResource Op = "remove-resource"
	OpPublish        Op = "publish"
	OpDropOriginal   Op = "drop-original"
)

// Fetch downloads and unpacks a resource.
type Fetch struct {
	asks[Download]
	Entry  CacheEntry
	Source Source
	// Credentials is the launch whose tokens to use. It is zero for a PUBLIC resource that is no part of an image.
	Credentials LaunchHandle
	// For is that launch's application, whose fresh tokens are better if there are any.
	For AppID
	// Upload asks for the source's [Origin], and keeps an unpacked archive's own bytes until [DropOriginal].
	Upload bool
	// Tag is for all traffic of the download. A host that tags refuses zero, and one that does not ignores it.
	Tag tags.Tag
	// Pull is for a [Manifest] or a part of an image, and otherwise nil.
	Pull *Pull `json:",omitempty"`
	// As is the submitter's uid, if the entry is pooled. Known has what their cache holds already.
	As    UID       `json:",omitempty"`
	Known []Content `json:",omitempty"`
}

// Tenant returns with whose rights it is made. That is nobody's for a PUBLIC resource.
func (c *Fetch) Tenant() Tenant {
	if c.Entry.Pooled {
		return Tenant{User: c.Entry.Tenant.User, UID: c.As}
	}
	return c.Entry.Tenant
}

// Op implements [Call].
func (Fetch) Op() Op { return OpFetch }

// Subject implements [Call].
func (c Fetch) Subject() Subject { return c.Entry.ID.Subject() }

// Secrets implements [Confidential]. Fresh tokens are only HDFS's, and so no better for a registry.
func (c Fetch) Secrets() (LaunchHandle, AppID) {
	if c.Pull != nil && c.Pull.Image.ClientConfig == (Source{}) {
		return c.Credentials, AppID{}
	}
	return c.Credentials, c.For
}

// RemoveResource deletes a cache entry, complete or not.
type RemoveResource struct {
	tells
	Entry CacheEntry
}

// Op implements [Call].
func (RemoveResource) Op() Op { return OpRemoveResource }

// Subject implements [Call].
func (c RemoveResource) Subject() Subject { return c.Entry.ID.Subject() }

// Publish offers the source of a whole entry to the shared cache: its original if one was kept, or else its file.
type Publish struct {
	asks[Publication]
	Entry CacheEntry
	// MaxBytes is what the download took. The tenant could since have made its copy any size.
	MaxBytes int64
}

// Op implements [Call].
func (Publish) Op() Op { return OpPublish }

// Subject implements [Call].
func (c Publish) Subject() Subject { return c.Entry.ID.Subject() }

// Publication is how an upload that did not fail ended.
type Publication struct {
	// Checksum is the key in the shared cache: the bytes' SHA-256, in lower-case hexadecimal.
	Checksum string
	// Present means that the cache had those bytes already, under this name or another, so no copy was left there.
	Present bool `json:",omitempty"`
}

// DropOriginal deletes the archive that a [Fetch] kept for an upload, and leaves the entry.
type DropOriginal struct {
	tells
	Entry CacheEntry
}

// Op implements [Call].
func (DropOriginal) Op() Op { return OpDropOriginal }

// Subject implements [Call].
func (c DropOriginal) Subject() Subject { return c.Entry.ID.Subject() }

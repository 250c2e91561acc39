package domain

import (
	"math"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"
)

// ContainerSpec is what a start asks for, apart from its secrets. All but
// Resources, Services, Flow, Retry, Runtime, Image and the ACLs come from the container token.
type ContainerSpec struct {
	ID ContainerID
	// User is the submitter, who need not have an account on the host.
	User          string
	Capacity      Capacity
	Priority      int32
	Created       time.Time
	Version       int32
	Master        bool // the container is an ApplicationMaster
	Opportunistic bool
	NodeLabel     string
	AllocationID  int64
	Tags          []string

	// ManagerID identifies the run of the ResourceManager that issued the token.
	ManagerID int64
	Expires   time.Time

	// Resources are ordered by Link, but for those that were added while it ran.
	Resources []ResourceRequest
	// Services names the auxiliary services that the start brings data for.
	Services []string
	// Runtime is the one that its environment asks of a node that allows no image, unless that is the plain host.
	Runtime string `json:",omitempty"`
	// Image is nil if it runs on the host.
	Image *ImageRequest `json:",omitempty"`
	// Flow is what a master's environment says of it. Flow, Retry and App may be nil.
	Flow  *Flow        `json:",omitempty"`
	Retry *RetryPolicy `json:",omitempty"`
	App   *AppSpec     `json:",omitempty"`
}

// ResourceRequest asks for a resource to appear in a container's working directory.
type ResourceRequest struct {
	// Link is the name there. It may have directories, or end in "*" to link each child.
	Link       string
	Source     Source
	Visibility Visibility
	// Upload asks for the resource to be offered to the shared cache.
	Upload bool `json:",omitempty"`
}

// Source identifies a resource's bytes and how to unpack them. Equal sources share one download.
type Source struct {
	Scheme string
	// Authority is a host, host:port or name service, or what [Authority] makes. It is empty for the default file system.
	Authority string
	// Path is not escaped.
	Path string
	// Modified must equal the source's modification time, in milliseconds since 1970, or be [AnyTime].
	Modified int64
	Type     ResourceType
	// Pattern selects the entries of a jar, for the type [Pattern].
	Pattern string
}

// AnyTime stands for whatever modification time a source has.
const AnyTime int64 = math.MinInt64

// Name returns the name that the resource has in its cache directory.
func (s Source) Name() string { return path.Base(s.Path) }

// String returns the source's URL.
func (s Source) String() string {
	location := url.URL{Scheme: s.Scheme, Host: s.Authority, Path: s.Path}
	if container, host, found := strings.Cut(s.Authority, "@"); found {
		location.User, location.Host = url.User(container), host
	}
	return location.String()
}

// AzureSchemes are those whose URLs name a container where others have a user.
var AzureSchemes = []string{"abfs", "abfss", "wasb", "wasbs"}

// Authority drops a URL's user information, which may hold a password, unless that is the name of a container.
func Authority(scheme, user, host string) string {
	if user == "" || strings.Contains(user, ":") || !slices.Contains(AzureSchemes, strings.ToLower(scheme)) {
		return host
	}
	return user + "@" + host
}

// ResourceType says what happens to a resource after its download. The zero value is not valid.
type ResourceType string

// The resource types of YARN.
const (
	File    ResourceType = "FILE"
	Archive ResourceType = "ARCHIVE"
	Pattern ResourceType = "PATTERN"
)

// Visibility says who shares a download. The zero value is not valid.
type Visibility string

// The visibilities of YARN.
const (
	Public      Visibility = "PUBLIC"
	Private     Visibility = "PRIVATE"
	Application Visibility = "APPLICATION"
)

// Tenant is a submitter and the uid that runs their work. Without a pool the
// uid is zero, and the host picks the account by its own settings.
type Tenant struct {
	User string
	UID  UID
}

// CacheEntry says where a download lies. Hosts derive its path from it.
type CacheEntry struct {
	ID         ResourceID
	Disk       string // one of the local directories
	Visibility Visibility
	Tenant     Tenant // unless Public
	App        AppID  // if Application, or staged
	Name       string
	Shelf      Shelf `json:",omitempty"`
	// Pooled means that it is PRIVATE, and outlives its submitter's leases. No uid owns it, and no job can change it.
	Pooled bool `json:",omitempty"`
}

// Staged reports whether the entry lies in scstaging: the node's and readable
// by all like the public cache, but there for one application's upload.
func (e CacheEntry) Staged() bool { return e.Visibility == Public && e.App != AppID{} }

// Download is what a fetch brought.
type Download struct {
	// Bytes is what it takes on the disk.
	Bytes int64
	// Origin is known only after a [Fetch] with Upload.
	Origin Origin
	// Image is what a [Manifest] lists.
	Image *Image `json:",omitempty"`
	// Content is known only of a pooled entry, and not of a directory.
	Content Content `json:",omitzero"`
	// Skipped means that the content is among the fetch's Known, and so the entry has been left empty.
	Skipped bool `json:",omitempty"`
}

// Content identifies a source's bytes, and what is made of them on the disk.
type Content struct {
	Size int64
	// Digest is a SHA-256, in hexadecimal.
	Digest string
}

// Origin is what a source's status said when it was read, with the submitter's rights.
type Origin struct {
	// Owned means that the submitter is its owner.
	Owned bool `json:",omitempty"`
	// Public means that anyone can reach and read it.
	Public    bool `json:",omitempty"`
	Directory bool `json:",omitempty"`
}

// Link is a name in a working directory, and the download that it points at.
type Link struct {
	Name   string
	Target CacheEntry
}

// Signal is what an application, or the node, asks of a container's processes.
type Signal string

// The signals of YARN.
const (
	SignalQuit      Signal = "QUIT"
	SignalTerminate Signal = "TERM"
	SignalKill      Signal = "KILL"
)

// OutlivesApps reports whether the entry stays when the applications that use it have finished.
func (e *CacheEntry) OutlivesApps() bool { return e.Visibility != Application && !e.Staged() }

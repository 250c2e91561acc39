package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/domain/tags"
	"bobbin/domain/withdrawal"
)

// Size is an amount of disk.
type Size struct{ Bytes, Inodes int64 }

func (s *Size) add(other Size, sign int64) {
	s.Bytes += sign * other.Bytes
	s.Inodes += sign * other.Inodes
}

// Disk is one file system.
type Disk struct {
	Name           string
	Capacity, Used Size
	Full           bool  // something else has taken all the room
	Broken         bool  // every call fails
	Hung           bool  // no call that needs it returns
	Foreign        int64 // bytes that something else has taken

	service  withdrawal.State
	stranded Size // what scrubs have left on it since
}

var (
	errFull   = errors.New("no space left on device")
	errBroken = errors.New("input/output error")
)

func (d *Disk) room(size Size) error {
	switch {
	case d.Broken || d.isWithdrawn():
		return errBroken
	case d.isTooFullFor(size):
		return errFull
	default:
		return nil
	}
}

func (d *Disk) isTooFullFor(size Size) bool {
	return d.Full || d.Used.Bytes+d.Foreign+size.Bytes > d.Capacity.Bytes || d.Used.Inodes+size.Inodes > d.Capacity.Inodes
}

// FileKind says what a [File] stands for.
type FileKind uint8

// The kinds.
const (
	AppDir FileKind = iota
	WorkDir
	Logs
	Cached
	Kept // an application's directories, for debugging
)

// File is a directory with all that is in it.
type File struct {
	Kind      FileKind
	App       domain.AppID       // unless cached for more than one
	Container domain.ContainerID // of a WorkDir
	Entry     domain.CacheEntry  // if Cached
	Source    domain.Source      // if Cached
	Tag       tags.Tag           // of its download
	Content   domain.Content     // if it is pooled
	// Owner has the uid zero for the node's account.
	Owner domain.Tenant
	Disk  *Disk
	Size  Size
	// Whole is false for a download that was cut short, torn or partly deleted.
	Whole bool
	// Aside means that its removal has begun, which first takes its name away.
	Aside bool
	// Original means that an unpacked archive still has its own bytes beside it.
	Original bool
	// Stubborn means that a call to remove it, or hand it over, has failed.
	Stubborn bool
	// Written lists the containers that have a log among these, by their numbers.
	Written []domain.ContainerID
	// LogBytes is how much those have logged.
	LogBytes int64
	// HandedOver is when logs became the node's, if they have.
	HandedOver time.Duration
	// InUse is the last moment at which logs are known to have been in use. Their retention begins no earlier.
	InUse time.Duration

	changed time.Duration
}

func (f *File) String() string {
	switch f.Kind {
	case AppDir:
		return "the directory of " + f.App.String()
	case WorkDir:
		return "the directory of " + f.Container.String()
	case Kept:
		return "the kept directories of " + f.App.String()
	case Logs:
		return "the logs of " + f.App.String()
	default:
		return fmt.Sprintf("%s (%s)", f.Entry.ID.Subject(), f.Entry.Name)
	}
}

// IsFor reports whether a tenant's containers see it as their own.
func (f *File) IsFor(tenant domain.Tenant) bool {
	if f.Entry.Pooled {
		return f.Owner.User == tenant.User && tenant.UID != 0
	}
	return f.Owner == tenant
}

// writeBack is how long Linux may keep a write in memory only.
const writeBack = 30 * time.Second

func (h *Host) isRecent(at time.Duration) bool { return h.agenda.Now()-at < writeBack }

func (h *Host) disk(name string) *Disk {
	return h.Disks[slices.IndexFunc(h.Disks, func(d *Disk) bool { return d.Name == name })]
}

// Find returns the first of the Files that matches, or nil.
func (h *Host) Find(match func(*File) bool) *File {
	if at := slices.IndexFunc(h.Files, match); at >= 0 {
		return h.Files[at]
	}
	return nil
}

// Entry returns a cache entry's file, or nil.
func (h *Host) Entry(id domain.ResourceID) *File {
	return h.Find(func(f *File) bool { return f.Kind == Cached && f.Entry.ID == id })
}

var directory = Size{Bytes: 4096, Inodes: 1}

func (h *Host) create(f *File) error {
	if err := f.Disk.room(f.Size); err != nil {
		return err
	}
	f.changed = h.agenda.Now()
	f.Disk.Used.add(f.Size, 1)
	h.Files = append(h.Files, f)
	return nil
}

// ensure makes one of an application's directories, or gives the one that is there to the tenant.
func (h *Host) ensure(kind FileKind, app domain.AppID, owner domain.Tenant, disk *Disk) error {
	if kind == Logs {
		h.recall(app)
	}
	if f := h.Find(func(f *File) bool { return f.Kind == kind && f.App == app }); f != nil {
		f.Owner, f.HandedOver = owner, 0
		return nil
	}
	return h.create(&File{Kind: kind, App: app, Owner: owner, Disk: disk, Size: directory})
}

// remove deletes the files that match, every second one, or none.
func (h *Host) remove(begun, whole bool, match func(*File) bool) (err error) {
	spare := false
	h.Files = slices.DeleteFunc(h.Files, func(f *File) bool {
		if !match(f) {
			return false
		}
		if f.Disk.Broken {
			err = errBroken
		} else if begun && f.Kind == Logs && h.DeletingLogs != nil {
			h.DeletingLogs(f)
		}
		if spare = !spare; !begun || f.Disk.Broken || spare && !whole {
			f.Stubborn, f.Whole, f.Aside = true, f.Whole && !begun, f.Aside || begun
			return false
		}
		f.Disk.Used.add(f.Size, -1)
		return true
	})
	return err
}

// removeCall is a port call that only deletes.
func (h *Host) removeCall(match func(*File) bool) error {
	begun, whole, err := h.Outcome()
	if failure := h.remove(begun, whole, match); failure != nil {
		return failure
	}
	return err
}

// RemoveApp implements [ports.Host].
func (h *Host) RemoveApp(_ context.Context, remove domain.RemoveApp) error {
	return h.removeCall(func(f *File) bool {
		return f.Kind != Logs && f.Kind != Kept && !f.Entry.Staged() && f.App == remove.App && f.Owner.UID == remove.Tenant.UID
	})
}

// HandOverLogs implements [ports.Host].
func (h *Host) HandOverLogs(_ context.Context, handOver domain.HandOverLogs) (int64, error) {
	_, whole, err := h.Outcome()
	switch f := h.Logs(handOver.App); {
	case f == nil || f.Owner.UID != handOver.Tenant.UID:
	case f.Disk.isWithdrawn() && f.Owner.UID != 0: // left to the scrub
		f.Stubborn = true
	case f.Disk.Broken:
		f.Stubborn, err = true, errBroken
	case !whole:
		f.Stubborn = true
	case f.HandedOver == 0:
		f.Owner, f.HandedOver = domain.Tenant{}, h.agenda.Now()
		h.retain(f)
	}
	if f := h.Logs(handOver.App); f != nil && err == nil {
		return min(f.LogBytes, handOver.Enough), nil
	}
	return 0, err
}

// RemoveLogs implements [ports.Host].
func (h *Host) RemoveLogs(_ context.Context, remove domain.RemoveLogs) error {
	if logs := h.Logs(remove.App); logs != nil && !slices.Contains(remove.Shunned, logs.Disk.Name) && logs.holdsMoreThan(remove.Receipt) {
		return domain.Unsaved.Mark(errors.New("a file has come since the upload"))
	}
	h.recall(remove.App)
	return h.removeCall(func(f *File) bool {
		return f.Kind == Logs && f.App == remove.App && !slices.Contains(remove.Shunned, f.Disk.Name)
	})
}

// Package host is a simulated Linux machine behind the host's ports: disks with
// bytes, inodes and owners, and processes that fork, linger and resist a kill.
// Its fields are the truth that the checkers judge the core by.
package host

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"bobbin/domain"
	"bobbin/ports"
	"bobbin/sim/internal/agenda"
	"bobbin/sim/internal/fault"
)

// Host is one machine. It outlives the node processes that run on it.
type Host struct {
	fault.Mishap

	Disks  []*Disk
	Files  []*File // without the logs that the node retains; see [Host.AllFiles]
	Groups []*Group
	// Tenants says for whom each uid is claimed, until it is scrubbed.
	Tenants map[domain.UID]string
	// Squatted holds the uids that another node on this machine has claimed.
	Squatted map[domain.UID]bool
	// Vanished holds the cache entries that were deleted behind the node's back.
	Vanished map[domain.ResourceID]bool
	// Uploads has what the host has put in the remote store, for each application.
	Uploads map[domain.AppID][]Upload
	Boot    int
	Tagging Tagging
	Images  Images
	GPUs    GPUs
	// Starved means that the warden has no descriptor left.
	Starved bool
	// MemoryCgroup means that the kernel holds containers to their limits.
	MemoryCgroup bool
	// Overlays means that a container can be given a pooled entry.
	Overlays bool
	// WardenBroken makes launches fail.
	WardenBroken bool
	// Scripts has what the operator's do, by their paths.
	Scripts map[string]domain.ScriptResult
	// DeletingLogs, unless nil, hears of each application's logs as they go, whatever call takes them.
	DeletingLogs func(*File)

	dirs      []string
	agenda    *agenda.Agenda
	outside   Outside
	blockedOn *Condition
	retained  map[domain.AppID]*File
	lateLogs  []domain.AppID
	unsynced  []*File // deleted, but a power loss could bring them back
}

// Outside is the rest of the world, as far as a host meets it.
type Outside interface {
	// Program says what a container's command does.
	Program(id domain.ContainerID, secrets *ports.LaunchContext) Program
	// Download returns a source's size and origin, or false if there is no such file.
	Download(source domain.Source) (Size, domain.Origin, bool)
	// Content returns what a file that exists comes to.
	Content(source domain.Source) domain.Content
	// Image returns what a manifest lists, or false if the submitter may not pull it.
	Image(manifest domain.Source, user string) (*domain.Image, bool)
	// Upload puts a file's source in the shared cache.
	Upload(f *File) domain.Publication
	// Authorize fails unless the remote store accepts one of the token files.
	Authorize(app domain.AppID, credentials [][]byte) error
	// Spawned and Died tell of a container's command.
	Spawned(g *Group)
	Died(g *Group)
}

// New returns a machine with empty disks.
func New(clock *agenda.Agenda, outside Outside, disks int, capacity Size) *Host {
	h := &Host{
		agenda: clock, outside: outside, retained: map[domain.AppID]*File{},
		Tenants: map[domain.UID]string{}, Squatted: map[domain.UID]bool{}, Vanished: map[domain.ResourceID]bool{},
	}
	for i := range disks {
		h.dirs = append(h.dirs, "/disk"+strconv.Itoa(i+1))
		h.Disks = append(h.Disks, &Disk{Name: h.dirs[i], Capacity: capacity})
	}
	return h
}

// Dirs returns the disks' names, which serve as both local and log directories.
func (h *Host) Dirs() []string { return slices.Clip(h.dirs) }

// Survey implements [ports.Host].
func (h *Host) Survey(context.Context) (domain.Survey, error) {
	survey := domain.Survey{Boot: "boot-" + strconv.Itoa(h.Boot), Occupied: slices.Sorted(maps.Keys(h.Tenants)), CanPool: h.Overlays}
	for _, f := range h.Files {
		if f.Kind == Cached && f.Entry.Visibility == domain.Public {
			survey.Public = append(survey.Public, f.place())
		}
	}
	h.surveyUnleased(&survey)
	survey.GPUs = h.GPUHolds()
	return survey, nil
}

var errSquatted = errors.New("claimed by another node on this host")

// Claim implements [ports.Host].
func (h *Host) Claim(_ context.Context, claim domain.Claim) error {
	begun, _, err := h.Outcome()
	uid := claim.Tenant.UID
	switch user, claimed := h.Tenants[uid]; {
	case h.Squatted[uid]:
		return errSquatted
	case claimed && user != claim.Tenant.User:
		return fmt.Errorf("uid %d has not been scrubbed since %q had it", uid, user)
	case begun:
		h.Tenants[uid] = claim.Tenant.User
	}
	return err
}

// admit lets a tenant make files and processes only between its claim and its scrub.
func (h *Host) admit(tenant domain.Tenant) error {
	switch {
	case tenant.UID == 0:
		return nil
	case h.Squatted[tenant.UID]:
		return errSquatted
	case h.Tenants[tenant.UID] != tenant.User:
		return fmt.Errorf("this node holds no claim on uid %d for %q", tenant.UID, tenant.User)
	default:
		return nil
	}
}

// Scrub implements [ports.Host].
func (h *Host) Scrub(_ context.Context, scrub domain.Scrub) error {
	begun, whole, err := h.Outcome()
	uid := scrub.UID
	switch {
	case uid == 0:
		return errors.New("the node's own account is never scrubbed")
	case h.Squatted[uid]:
		return errSquatted
	case !begun:
		return err
	}
	for _, g := range h.Groups {
		if g.Tenant.UID == uid && !h.kill(g) {
			return fmt.Errorf("uid %d has a process that does not die", uid)
		}
	}
	h.strand(uid)
	h.rescueLogs(uid, whole)
	if failure := h.remove(true, whole, func(f *File) bool { return f.Owner.UID == uid && f.Kind != Logs }); failure != nil || !whole {
		return errors.Join(failure, err)
	}
	if slices.ContainsFunc(h.Disks, func(d *Disk) bool { return d.Broken && !d.isWithdrawn() }) {
		return errBroken // nothing can be verified there
	}
	if !scrub.FilesOnly {
		h.Groups = slices.DeleteFunc(h.Groups, func(g *Group) bool { return g.Tenant.UID == uid })
		delete(h.Tenants, uid)
	}
	return err
}

// LosePower ends every process, and undoes or tears those recent writes for which coin says so.
func (h *Host) LosePower(coin func() bool) {
	h.Boot++
	for _, g := range h.Groups {
		h.die(g)
	}
	h.Groups = slices.DeleteFunc(h.Groups, func(g *Group) bool { return h.isRecent(g.changed) && coin() })
	for _, f := range h.Files {
		if f.Kind == Cached && h.isRecent(f.changed) && coin() {
			f.Whole = false
		}
	}
	for _, f := range h.unsynced {
		if h.isRecent(f.changed) && coin() {
			f.Whole = false
			f.Disk.Used.add(f.Size, 1)
			h.Files = append(h.Files, f)
		}
	}
	h.unsynced = nil
}

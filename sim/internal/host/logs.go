package host

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"bobbin/domain"
)

// Upload is one file of aggregated logs, in the remote store.
type Upload struct {
	// Stamp is zero for a rolling upload.
	Stamp      time.Time
	Containers []domain.ContainerID
	// ManagerVersion is the release whose readers find it.
	ManagerVersion string
}

// IsSaved reports whether a container's log is in the remote store.
func (h *Host) IsSaved(id domain.ContainerID) bool {
	return slices.ContainsFunc(h.Uploads[id.App()], func(u Upload) bool { return slices.Contains(u.Containers, id) })
}

// AggregateLogs implements [ports.Aggregator]. Each container has one log, which is finished when the container is.
func (h *Host) AggregateLogs(ctx context.Context, request domain.AggregateLogs, credentials [][]byte) (domain.SavedLogs, error) {
	begun, whole, err := h.Outcome()
	logs := h.Logs(request.App)
	switch {
	case ctx.Err() != nil:
		return domain.SavedLogs{}, ctx.Err()
	case !begun || logs == nil || slices.Contains(request.Shunned, logs.Disk.Name):
		return domain.SavedLogs{}, err
	case logs.Disk.Broken:
		return domain.SavedLogs{Missed: errBroken.Error(), Passing: true}, err
	}
	isWanted := func(id domain.ContainerID) bool { return request.Everything || slices.Contains(request.Ended, id) }
	upload := Upload{Stamp: request.Stamp, ManagerVersion: request.ManagerVersion}
	for _, id := range logs.Written {
		if isWanted(id) {
			upload.Containers = append(upload.Containers, id)
		}
	}
	saved := domain.SavedLogs{Files: len(upload.Containers), Unwanted: len(logs.Written) - len(upload.Containers)}
	if !request.Stamp.IsZero() {
		saved.Receipt = fmt.Sprint(upload.Containers)
		h.addLateLog(logs)
	}
	if saved.Files == 0 {
		return saved, err
	}
	if refusal := h.outside.Authorize(request.App, credentials); refusal != nil {
		return domain.SavedLogs{}, refusal
	}
	h.save(request.App, upload)
	if whole && request.Stamp.IsZero() {
		logs.Written = slices.DeleteFunc(logs.Written, isWanted)
	}
	saved.Path, saved.Bytes = "the store", int64(saved.Files)<<10
	return saved, err
}

// save replaces an upload that has the same stamp, unless that is the larger.
func (h *Host) save(app domain.AppID, upload Upload) {
	if h.Uploads == nil {
		h.Uploads = map[domain.AppID][]Upload{}
	}
	h.Uploads[app] = append(slices.DeleteFunc(h.Uploads[app], func(old Upload) bool {
		return !old.Stamp.IsZero() && old.Stamp.Equal(upload.Stamp) && len(old.Containers) <= len(upload.Containers)
	}), upload)
}

// LateLog has a file join an application's logs just after its last upload has listed them, as one of an operator's tool might.
func (h *Host) LateLog(app domain.AppID) { h.lateLogs = append(h.lateLogs, app) }

const firstLate = 900_000

// IsLate reports whether a log is such a file, and no container's.
func IsLate(id domain.ContainerID) bool { return id.Seq >= firstLate }

// addLateLog counts that file as the log of a container that never ran.
func (h *Host) addLateLog(logs *File) {
	if at := slices.Index(h.lateLogs, logs.App); at >= 0 {
		h.lateLogs = slices.Delete(h.lateLogs, at, at+1)
		logs.Written = append(logs.Written, domain.ContainerID{Attempt: domain.AttemptID{App: logs.App, Seq: 1}, Seq: firstLate + int64(len(logs.Written))})
	}
}

// holdsMoreThan reports whether some logs are not covered by a receipt, if there is one.
func (f *File) holdsMoreThan(receipt string) bool {
	return receipt != "" && slices.ContainsFunc(f.Written, func(id domain.ContainerID) bool { return !strings.Contains(receipt, id.String()) })
}

// findLog returns a container's place among those that have written. An application may have had very many.
func (f *File) findLog(id domain.ContainerID) (at int, found bool) {
	return slices.BinarySearchFunc(f.Written, id.Seq, func(other domain.ContainerID, seq int64) int { return cmp.Compare(other.Seq, seq) })
}

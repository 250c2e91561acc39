package host

import (
	"context"
	"slices"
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

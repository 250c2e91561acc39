package domain

// CacheCounts is what the caches have done since the node started.
type CacheCounts struct {
	// Hits counts the requests that a download of another container served.
	Hits                                  int64
	Downloads, FailedDownloads, Evictions int64
	// EvictedPublic and EvictedPrivate are in bytes. BeforeEviction is the caches' size just before the last one.
	EvictedPublic, EvictedPrivate, BeforeEviction int64
	// Uploads is ordered by result.
	Uploads []UploadCount
}

// UploadCount is how many uploads ended in one way.
type UploadCount struct {
	Result UploadResult
	Count  int64
	// Last tells of the latest of them.
	Last string
}

// EndCounts is how the containers have ended since the node started.
type EndCounts struct {
	Succeeded, Failed, Killed int64
	// Unleased counts those of the killed that waited for a uid in vain.
	Unleased int64
	// WithoutGPUs counts those that waited for GPUs in vain.
	WithoutGPUs int64
	// RolledBack counts the programs that failed on trial, and gave way to the one before.
	RolledBack int64
}

// Ending is how a container has ended, in a word.
type Ending string

// The endings.
const (
	Succeeded Ending = "succeeded"
	Failed    Ending = "failed"
	Killed    Ending = "killed"
	// Refused is for a start that has made no container, and so has no status.
	Refused Ending = "refused"
)

// Endings lists them all.
func Endings() []Ending { return []Ending{Succeeded, Failed, Killed, Refused} }

// Ending draws Hadoop's line: a container is killed if somebody chose to end it, even for its use of memory.
func (s ExitStatus) Ending() Ending {
	switch {
	case s == 0:
		return Succeeded
	case s <= ExitAborted && s != ExitInvalid:
		return Killed
	default:
		return Failed
	}
}

// UploadResult says how a request to upload a resource ended. No result fails a container.
type UploadResult string

// The results.
const (
	UploadDone UploadResult = "uploaded"
	// UploadPresent means that the shared cache had the bytes already.
	UploadPresent UploadResult = "present"
	// UploadForbidden is for a source that is neither the submitter's nor public.
	UploadForbidden   UploadResult = "forbidden"
	UploadSwitchedOff UploadResult = "switched-off"
	UploadDirectory   UploadResult = "directory"
	UploadFailed      UploadResult = "failed"
	// UploadLate means that its application's cleanup, or the node's stop, could wait no longer.
	UploadLate UploadResult = "late"
)

// Allows reports whether resources of a visibility may be uploaded.
func (s SharedCache) Allows(visibility Visibility) bool {
	return s.Enabled && (visibility == Public || s.NonPublic)
}

package domain

import (
	"cmp"
	"slices"
)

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

func (cc *CacheCounts) noteUpload(result UploadResult, detail string) {
	at, found := slices.BinarySearchFunc(cc.Uploads, result, func(u UploadCount, r UploadResult) int { return cmp.Compare(u.Result, r) })
	if !found {
		cc.Uploads = slices.Insert(cc.Uploads, at, UploadCount{Result: result})
	}
	cc.Uploads[at].Count++
	cc.Uploads[at].Last = cmp.Or(detail, cc.Uploads[at].Last)
}

func (cc *CacheCounts) clone() CacheCounts {
	counts := *cc
	counts.Uploads = slices.Clone(cc.Uploads)
	return counts
}

// EndCounts is how the containers have ended since the node started.
type EndCounts struct {
	Succeeded, Failed, Killed int64
	// Unleased counts those of the killed that waited for a uid in vain.
	Unleased int64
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
)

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

func (ec *EndCounts) note(status ExitStatus) {
	switch status.Ending() {
	case Succeeded:
		ec.Succeeded++
	case Failed:
		ec.Failed++
	case Killed:
		ec.Killed++
	}
}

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

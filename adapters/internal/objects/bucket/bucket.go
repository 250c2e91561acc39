// Package bucket says what an object store must do, whoever sells it.
package bucket

import (
	"context"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"iter"
	"net/http"
	"strings"
	"time"

	"bobbin/adapters/internal/dfs"
)

// Bucket is S3's or Google's bucket, or Azure's container. It is safe for concurrent use, and retries what may pass.
// Tenants read its errors, so none quotes a server's message or a URL, either of which may hold a credential.
type Bucket interface {
	// Stat and Open fail with [fs.ErrNotExist] for a directory too.
	Stat(ctx context.Context, key string) (Object, error)
	Open(ctx context.Context, key string) (Content, error)
	// ReadFrom fails with [ErrChanged] unless the object still has the version that was described.
	ReadFrom(ctx context.Context, object Object, offset int64) (io.ReadCloser, error)
	// List yields what lies directly beneath a prefix, which is empty or ends in a slash.
	List(ctx context.Context, prefix string) iter.Seq2[Object, error]
	Remove(ctx context.Context, key string) error
	// Begin sends nothing yet.
	Begin(target Target) (Upload, error)
	// AbortDrafts drops unfinished uploads directly beneath a prefix, on a store that would keep them for ever.
	AbortDrafts(ctx context.Context, prefix string, abandoned func(key string, begun time.Time) bool) error
}

// Object describes an object, or with a key that ends in a slash a directory.
type Object struct {
	Key  string
	Size int64
	// Modified is as precise as Hadoop's connector makes it.
	Modified time.Time
	Version  string
	// Label is that of the object's [Target]. Only Stat is sure to give it.
	Label string
}

// Content is an object that is being read.
type Content struct {
	Object
	Body io.ReadCloser
	// Checksum is nil if the store has none of the whole object.
	Checksum *Checksum
}

// Checksum is what a store says that an object hashes to.
type Checksum struct {
	Name string
	Hash hash.Hash
	Want []byte
}

// Target is where an upload goes.
type Target struct {
	Key string
	// Label is ASCII, and is kept in the object's metadata under [LabelName].
	Label string
	// Exclusive makes the upload fail with [fs.ErrExist] if the key is taken.
	Exclusive bool
}

// LabelName is spelt so that every store takes it and returns it alike.
const LabelName = "bobbin"

// Upload is an object on its way. Readers see nothing of it until Finish succeeds.
type Upload interface {
	// Add takes a part that is not the last, of at least 5 MiB and a whole number of them.
	Add(ctx context.Context, part []byte) error
	// Finish takes an empty part only for an empty object.
	Finish(ctx context.Context, last []byte) error
	// Abort frees what was added, as far as the store allows.
	Abort(ctx context.Context)
}

// Attempts is how often one request is sent before its failure counts.
const Attempts = 5

// The failures that all stores share.
var (
	ErrChanged  = dfs.ErrChanged
	ErrNoBucket = errors.New("the bucket does not exist")
)

// Refusal explains an answer by its status and the store's short code for it.
// It is never [fs.ErrPermission], which is final: a store says 403 for a full quota, a wrong clock and an expired key too.
func Refusal(status int, code string) error {
	switch status {
	case http.StatusNotFound:
		return fs.ErrNotExist
	case http.StatusPreconditionFailed:
		return ErrChanged
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("permission denied by the store (%.60q)", code)
	default:
		return fmt.Errorf("the store answered %d %s (%.60q)", status, http.StatusText(status), code)
	}
}

// Taken is for the failure of a request that makes the object: there a failed precondition means that another has the key.
func Taken(err error) error {
	if errors.Is(err, ErrChanged) {
		return fs.ErrExist
	}
	return err
}

// Rest returns the body of the answer to a request for the bytes from an offset on.
func Rest(body io.ReadCloser, header http.Header, offset int64) (io.ReadCloser, error) {
	if offset > 0 && !strings.HasPrefix(header.Get("Content-Range"), fmt.Sprintf("bytes %d-", offset)) {
		return nil, errors.Join(errors.New("the store did not send the rest"), body.Close())
	}
	return body, nil
}

// ClassName returns a Java class's name without its package, since most have moved between packages.
func ClassName(class string) string { return class[strings.LastIndexByte(class, '.')+1:] }

package oci

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
)

// ErrWrongDigest reports content that is not what its name says.
var ErrWrongDigest = errors.New("its digest is wrong")

// Verified returns a reader that fails at its end, and from then on, unless what it has read has the digest.
func Verified(content io.Reader, digest string) io.Reader {
	return &verifier{content: content, want: digest, hash: sha256.New()}
}

type verifier struct {
	content io.Reader
	want    string
	hash    hash.Hash
}

func (v *verifier) Read(p []byte) (int, error) {
	n, err := v.content.Read(p)
	v.hash.Write(p[:n])
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	if got := fmt.Sprintf("sha256:%x", v.hash.Sum(nil)); got != v.want {
		return n, fmt.Errorf("%w: the content has %s", ErrWrongDigest, got)
	}
	return n, io.EOF
}

// Blob is the content of a part, which is verified as it is read.
type Blob struct {
	io.Reader
	io.Closer
}

// Meter sees each byte that comes from an origin. The size is negative if it is not known.
type Meter func(content io.Reader, size int64) io.Reader

// Origin is a place that keeps one image's parts by their digests.
type Origin interface {
	// Parts returns the digests of the config and of the layers, if the asker may read them all.
	Parts() ([]string, error)
	Open(digest string, meter Meter) (Blob, error)
}

package web

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"hash"
	"net/http"
	"strings"

	"bobbin/adapters/fetch/internal/source"
)

var digests = map[string]func() hash.Hash{"sha-256": sha256.New, "sha-512": sha512.New}

// checksumOf returns the checksum that a response declares, or nil. An ETag is none, whatever it looks like.
func checksumOf(header http.Header) *source.Checksum {
	for _, name := range []string{"Content-Digest", "Repr-Digest"} {
		for member := range strings.SplitSeq(strings.Join(header.Values(name), ","), ",") {
			algorithm, value, _ := strings.Cut(strings.TrimSpace(member), "=")
			if newHash, known := digests[algorithm]; known {
				if checksum := decode(name, newHash(), strings.Trim(value, ":")); checksum != nil {
					return checksum
				}
			}
		}
	}
	return decode("Content-MD5", md5.New(), header.Get("Content-MD5"))
}

func decode(name string, h hash.Hash, value string) *source.Checksum {
	want, err := base64.StdEncoding.DecodeString(value)
	if err != nil || len(want) != h.Size() {
		return nil
	}
	return &source.Checksum{Name: name, Hash: h, Want: want}
}

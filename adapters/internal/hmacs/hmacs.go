// Package hmacs knows Java's names for the algorithms that a cluster can sign with.
package hmacs

import (
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"hash"
	"strings"
)

// ByName returns the hash beneath an algorithm such as HmacSHA1.
func ByName(algorithm string) (func() hash.Hash, error) {
	h, known := map[string]func() hash.Hash{
		"hmacsha1":   sha1.New,
		"hmacsha224": sha256.New224,
		"hmacsha256": sha256.New,
		"hmacsha384": sha512.New384,
		"hmacsha512": sha512.New,
	}[strings.ToLower(algorithm)]
	if !known {
		return nil, fmt.Errorf("token algorithm %q is not HmacSHA1, HmacSHA224, HmacSHA256, HmacSHA384 or HmacSHA512", algorithm)
	}
	return h, nil
}

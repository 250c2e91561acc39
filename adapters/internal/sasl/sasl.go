// Package sasl authenticates a connection and protects what follows. It implements
// DIGEST-MD5 (RFC 2831), which Hadoop requires of every token, as the JDK speaks it.
package sasl

import (
	"fmt"
	"strings"
)

// Exchange is one side of one authentication. After an error it must not be used again.
type Exchange interface {
	// Step takes the peer's message and returns the one to send back, if any.
	Step(received []byte) (reply []byte, done bool, err error)
	// Layer returns the agreed protection once Step has reported done. Nil means none.
	Layer() Layer
}

// Layer protects messages, which must be unwrapped in the order that they were wrapped.
// One Wrap and one Unwrap may run at the same time.
type Layer interface {
	// MaxMessage is the length of the longest message that the peer accepts from Wrap.
	MaxMessage() int
	Wrap(message []byte) ([]byte, error)
	Unwrap(wrapped []byte) ([]byte, error)
}

// Protection is a quality of protection, by its name on the wire.
type Protection string

// Each level includes those before it.
const (
	Authentication Protection = "auth"
	Integrity      Protection = "auth-int"
	Privacy        Protection = "auth-conf"
)

// ParseProtection reads the values of hadoop.rpc.protection. No value means [Authentication].
func ParseProtection(names []string) ([]Protection, error) {
	if len(names) == 0 {
		return []Protection{Authentication}, nil
	}
	levels := make([]Protection, len(names))
	for i, name := range names {
		switch strings.ToLower(strings.TrimSpace(name)) {
		case "authentication":
			levels[i] = Authentication
		case "integrity":
			levels[i] = Integrity
		case "privacy":
			levels[i] = Privacy
		default:
			return nil, fmt.Errorf("%q is not authentication, integrity or privacy", name)
		}
	}
	return levels, nil
}

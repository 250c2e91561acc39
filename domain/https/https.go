// Package https has the rules for HTTPS between the web proxy and ApplicationMasters.
package https

import (
	"errors"
	"strings"
)

// Policy says whether ApplicationMasters may, or must, serve HTTPS. Its values are Hadoop's spellings.
type Policy string

// The policies.
const (
	Off      Policy = "NONE"
	Optional Policy = "LENIENT"
	Required Policy = "STRICT"
)

// ParsePolicy takes the design's spellings and Hadoop's, in any letter case.
func ParsePolicy(text string) (Policy, error) {
	switch strings.ToUpper(strings.TrimSpace(text)) {
	case "OFF", string(Off):
		return Off, nil
	case "OPTIONAL", string(Optional):
		return Optional, nil
	case "REQUIRED", string(Required):
		return Required, nil
	default:
		return "", errors.New("must be OFF or NONE, OPTIONAL or LENIENT, or REQUIRED or STRICT")
	}
}

// AsHadoopReads returns what a ResourceManager makes of the setting. It knows only its own spellings, and complains of none.
func AsHadoopReads(text string) Policy {
	if policy := Policy(text); policy == Optional || policy == Required {
		return policy
	}
	return Off
}

// IssuesStores reports whether each ApplicationMaster gets a certificate, and the proxy trusts it.
func (p Policy) IssuesStores() bool { return p == Optional || p == Required }

// AllowsPlain reports whether the proxy may talk plain HTTP to an ApplicationMaster.
func (p Policy) AllowsPlain() bool { return p == Off || p == Optional }

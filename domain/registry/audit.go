package registry

import (
	"fmt"
	"slices"
)

// Audit says how a node's ACL is looser than the rules, or would block a purge. home is the ACL of its home, if it has one.
func (r Rules) Audit(path Path, acl, home ACL) (faults []string) {
	for _, entry := range acl {
		if extra := entry.Rights &^ r.allowed(path, entry.Account, home); r.Secure && extra != 0 {
			faults = append(faults, fmt.Sprintf("%s may %s", entry.Account, extra))
		}
	}
	if lacking := Read &^ acl.RightsOf(Anyone()); lacking != 0 {
		faults = append(faults, "not everyone may read it")
	}
	purgers := r.System
	if !r.Secure {
		purgers = []Account{Anyone()}
	}
	for _, account := range purgers {
		if lacking := Use &^ acl.RightsOf(account); lacking != 0 {
			return append(faults, fmt.Sprintf("%s may not %s, which would block a purge", account, lacking))
		}
	}
	return faults
}

func (r Rules) allowed(path Path, account Account, homeACL ACL) Rights {
	home, inHome := path.Home()
	homes, _ := Homes(account.ID)
	owners := r.Owners(homeACL)
	isOwner := len(owners) == 1 && owners[0] == account && slices.Contains(homes, home)
	switch {
	case slices.Contains(r.System, account):
		return All
	case inHome && path == home && isOwner:
		return Use
	case inHome && path != home && (isOwner || account.Scheme == SchemeDigest || slices.Contains(r.Guests, account)):
		return All
	default:
		return Read
	}
}

// String names the rights as verbs.
func (r Rights) String() string {
	text := ""
	for bit, verb := range []string{"read", "write", "create", "delete", "administer"} {
		if r&(1<<bit) != 0 {
			text += ", " + verb
		}
	}
	return text[min(len(text), len(", ")):]
}

package registry

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Rights has ZooKeeper's bits. Creating and deleting are rights over a node's children.
type Rights int32

// The rights.
const (
	Read Rights = 1 << iota
	Write
	Create
	Delete
	Administer

	// Use leaves out changing the ACL, by which a holder could shut out the system accounts.
	Use = Read | Write | Create | Delete
	All = Use | Administer
)

// Entry is one line of an [ACL].
type Entry struct {
	Account Account
	Rights  Rights
}

// ACL is a node's. None is inherited: each node has only its own.
type ACL []Entry

func (l ACL) with(rights Rights, accounts ...Account) ACL {
	for _, account := range accounts {
		if at := slices.IndexFunc(l, func(e Entry) bool { return e.Account == account }); at >= 0 {
			l[at].Rights |= rights
		} else {
			l = append(l, Entry{Account: account, Rights: rights})
		}
	}
	return l
}

// RightsOf returns what an account may do, by its own entries and by anyone's.
func (l ACL) RightsOf(account Account) (rights Rights) {
	for _, entry := range l {
		if entry.Account == account || entry.Account == Anyone() {
			rights |= entry.Rights
		}
	}
	return rights
}

// Rules are a cluster's.
type Rules struct {
	// Without Secure, anyone may do anything.
	Secure bool
	// System accounts may write everywhere. None is a digest.
	System []Account
	// Guests may write what this client makes within a home.
	Guests []Account
	// Realm is that of a user whose name has none.
	Realm string
}

// AccountOf returns who a user or principal is to ZooKeeper, which must drop the host. It
// keeps the realm unless no system account has one, which says that ZooKeeper drops that too.
func (r Rules) AccountOf(user string) Account {
	name, realm, qualified := strings.Cut(user, "@")
	if name, _, _ = strings.Cut(name, "/"); !qualified {
		realm = r.Realm
	}
	if slices.ContainsFunc(r.System, func(a Account) bool { return strings.Contains(a.ID, "@") }) {
		name += "@" + realm
	}
	return Account{Scheme: SchemeSASL, ID: name}
}

// SystemACL is that of the roots and of system services.
func (r Rules) SystemACL() ACL {
	if !r.Secure {
		return ACL{{Account: Anyone(), Rights: All}}
	}
	return ACL{{Account: Anyone(), Rights: Read}}.with(All, r.System...)
}

// HomeACL is that of a user's home.
func (r Rules) HomeACL(user string) ACL {
	if !r.Secure {
		return r.SystemACL()
	}
	return r.SystemACL().with(Use, r.AccountOf(user))
}

// Owners returns the principals, other than the system's, that a home's ACL lets write. A sound home has at most one.
func (r Rules) Owners(home ACL) (owners []Account) {
	for _, entry := range home {
		if entry.Account.Scheme == SchemeSASL && entry.Rights&^Read != 0 && !slices.Contains(r.System, entry.Account) {
			owners = append(owners, entry.Account)
		}
	}
	return owners
}

// CheckClaim fails if a home that exists is another principal's, whose name folds to the same path.
func (r Rules) CheckClaim(home Path, acl ACL, user string) error {
	account := r.AccountOf(user)
	if owners := r.Owners(acl); r.Secure && len(owners) > 0 && !slices.Contains(owners, account) {
		return fmt.Errorf("%s is the home of %s, so it cannot be that of %s too", home, owners[0], account)
	}
	for _, system := range r.System {
		if homes, _ := Homes(system.ID); r.Secure && slices.Contains(homes, home) && !slices.Contains(r.System, account) {
			return fmt.Errorf("%s is the home of %s, so it cannot be that of %s too", home, system, account)
		}
	}
	return nil
}

// ServiceACL is that of a new node within a home. Whoever makes it, the home's owner
// may administer it, and a digest that may write its parent may write it too.
func (r Rules) ServiceACL(home, parent ACL, creator Account) ACL {
	if !r.Secure {
		return r.SystemACL()
	}
	acl := r.SystemACL().with(All, r.Owners(home)...).with(Use, r.Guests...)
	for _, entry := range parent {
		if entry.Account.Scheme == SchemeDigest && !entry.Account.isMasked() {
			acl = acl.with(entry.Rights&Use, entry.Account)
		}
	}
	if creator != (Account{}) {
		acl = acl.with(Use, creator)
	}
	return acl
}

// Granting returns a node's ACL with a digest identity added, in place of any that has the same id.
func (r Rules) Granting(path Path, acl ACL, digest Account) (ACL, error) {
	switch home, inHome := path.Home(); {
	case !r.Secure:
		return nil, errors.New("the registry is not secure, so anyone may write it already")
	case !inHome:
		return nil, fmt.Errorf("%s is the system's, and a system service cannot have a digest identity", path)
	case path == home:
		return nil, fmt.Errorf("%s is a whole home; grant a service's node within it", path)
	}
	others := slices.DeleteFunc(slices.Clone(acl), func(e Entry) bool { return e.Account.String() == digest.String() })
	return others.with(Use, digest), nil
}

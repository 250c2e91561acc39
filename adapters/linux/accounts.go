package linux

import (
	"context"
	"os"
	"os/user"
	"strconv"

	"bobbin/adapters/linux/internal/nss"
	"bobbin/adapters/linux/internal/warden"
	"bobbin/domain/pool"
)

// LookUpAccount returns an account of /etc/passwd or, failing that, of the host's directory service.
func LookUpAccount(name string) (Account, error) {
	return nss.LookUp(name)
}

// Self returns the account of this process.
func Self() Account {
	self := Account{UID: uint32(os.Geteuid()), GID: uint32(os.Getegid())}
	if found, err := user.LookupId(strconv.Itoa(os.Geteuid())); err == nil {
		self.Name = found.Username
	}
	return self
}

// WasNode reports whether a node with these directories has run as a uid.
func WasNode(config Config, uid uint32) bool { return warden.WasNode(config, uid) }

// DirectoryUses describes the accounts and groups that the host's directory service has in a range.
// Such a service cannot be listed, so of a wide range only the start is asked for. Each uid is asked for again before it is leased.
func DirectoryUses(within pool.Range) []string {
	const mostAsked = 256
	var ids []uint32
	for id := within.First; id <= within.Last && len(ids) < mostAsked; id++ {
		ids = append(ids, id)
	}
	return nss.Uses(context.Background(), ids...)
}

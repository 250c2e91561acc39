// Package pool says which uids are safe for containers. A lease's processes are killed by uid, so a wrong one
// would cost a person their work. The settings apply the rule to explain a refusal, and root applies it again.
package pool

import "hash/crc32"

// Bobbin's own ids lie above SSSD's, which end at 2000200000, and systemd's for containers,
// and below systemd's foreign ones, which start at 2147352576.
const (
	// SharedUID runs all containers where Hadoop's default executor would run them as the node, whose state is not theirs to read.
	SharedUID = 2_100_000_000
	// ServicesUID runs the JVM of auxiliary services.
	ServicesUID = 2_140_999_999
	// NodeUID is the node's, on a host that has no account for it.
	NodeUID = 2_141_000_000
	// HighestUID is the last that Java can hold.
	HighestUID = 1<<31 - 1
)

// Embedded is the pool of a node that has no cluster.
var Embedded = Range{First: NodeUID + 1, Last: NodeUID + 256}

// Default is the pool of a site that has chosen none. It is one of many blocks, so that a host's nodes seldom meet.
func Default(stateDir string) Range {
	const blocks, size = 10_000, 4000
	first := SharedUID + 1 + crc32.ChecksumIEEE([]byte(stateDir))%blocks*size
	return Range{First: first, Last: first + size - 1}
}

// Account is a uid with its primary group. A bare uid has no name.
type Account struct {
	UID, GID uint32
	Name     string
}

// Bare returns a uid that no account has, with the group of the same number.
func Bare(uid uint32) Account { return Account{UID: uid, GID: uid} }

// Range includes both its ends.
type Range struct{ First, Last uint32 }

// Only returns the range of one id.
func Only(id uint32) Range { return Range{First: id, Last: id} }

func (r Range) has(id uint32) bool { return r.First <= id && id <= r.Last }

// Accounts returns its uids, which are all bare.
func (r Range) Accounts() []Account {
	accounts := make([]Account, r.Last-r.First+1)
	for i := range accounts {
		accounts[i] = Bare(r.First + uint32(i))
	}
	return accounts
}

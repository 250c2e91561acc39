package settings

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"bobbin/adapters/linux"
)

const (
	poolPrefix = nm + "linux-container-executor.secure-mode."
	usePool    = poolPrefix + "use-pool-user"
	uidRange   = "bobbin.pool.uid-range"
	nodeUser   = "bobbin.node.user"
)

// These ids lie above those that systemd and useradd give to containers, and below 2^31.
const (
	reservedUID  = 1_900_000_000
	builtInFirst = reservedUID + 1
	builtInLast  = reservedUID + 256
)

const (
	lowestPoolUID = 1000 // Hadoop's min.user.id
	highestUID    = 1<<31 - 1
	largestPool   = 65536
)

// nodeAccount returns the account that the node gives up root for.
func (r *reader) nodeAccount() linux.Account {
	if !r.root {
		return linux.Self()
	}
	name := r.String(nodeUser)
	account, err := linux.LookUp(cmp.Or(name, "yarn"))
	switch {
	case err != nil && name == "":
		return r.reservedAccount()
	case err != nil:
		r.Reject(nodeUser, err.Error())
	case account.UID == 0:
		r.Reject(nodeUser, "must not be root")
	}
	return account
}

func (r *reader) reservedAccount() linux.Account {
	accounts, err := linux.Range(reservedUID, reservedUID)
	if err != nil {
		r.Reject(nodeUser, "must be set, since the uid that Bobbin reserves is taken: "+err.Error())
		return linux.Account{}
	}
	return accounts[0]
}

// pool returns the range if one is set, and otherwise the pre-created accounts.
func (r *reader) pool(cores int32) []linux.Account {
	if text := r.String(uidRange); text != "" {
		return r.parseRange(text)
	}
	count := r.between(poolPrefix+"pool-user-count", -1, largestPool)
	if count == 0 {
		r.Reject(poolPrefix+"pool-user-count", "must be at least 1, or -1 for one account for each core")
	} else if count < 0 {
		count = int64(cores)
	}
	var accounts []linux.Account
	for i := range count {
		account, err := linux.LookUp(r.String(poolPrefix+"pool-user-prefix") + strconv.FormatInt(i, 10))
		if err == nil && account.UID < lowestPoolUID {
			err = fmt.Errorf("the account %q has the uid %d, below %d", account.Name, account.UID, lowestPoolUID)
		}
		if err != nil {
			r.Reject(poolPrefix+"pool-user-prefix", fmt.Sprintf("%v; create the pool's %d accounts, or set %s, which needs none", err, count, uidRange))
			return nil
		}
		accounts = append(accounts, account)
	}
	return accounts
}

func (r *reader) parseRange(text string) []linux.Account {
	low, high, _ := strings.Cut(text, "-")
	first, firstErr := strconv.ParseInt(strings.TrimSpace(low), 10, 64)
	last, lastErr := strconv.ParseInt(strings.TrimSpace(high), 10, 64)
	switch {
	case firstErr != nil || lastErr != nil || first > last:
		r.Reject(uidRange, "must be FIRST-LAST, such as 70000-70063")
	case first < lowestPoolUID || last > highestUID || last-first >= largestPool:
		r.Reject(uidRange, fmt.Sprintf("must hold at most %d uids, from %d to %d", largestPool, lowestPoolUID, highestUID))
	case first <= reservedUID && reservedUID <= last:
		r.Reject(uidRange, fmt.Sprintf("must not include %d, which Bobbin reserves for the node", reservedUID))
	default:
		return r.unusedRange(uint32(first), uint32(last))
	}
	return nil
}

func (r *reader) unusedRange(first, last uint32) []linux.Account {
	accounts, err := linux.Range(first, last)
	if err != nil {
		r.Reject(uidRange, "must not include the ids of real accounts, but "+err.Error())
	}
	return accounts
}

const withoutRoot = "not started as root, so containers run as this user, with no pool user, cgroup or private view of the host"

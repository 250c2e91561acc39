package nss

import (
	"context"
	"fmt"
	"os/exec"
	"os/user"
	"strconv"
	"strings"
	"sync"
	"time"
)

// NameOf returns the name of the account with a uid.
func NameOf(uid uint32) (string, error) {
	id := strconv.FormatUint(uint64(uid), 10)
	if found, err := user.LookupId(id); err == nil {
		return found.Username, nil
	}
	line, err := ask("getent", "passwd", id)
	if err != nil {
		return "", fmt.Errorf("this host has no account with the uid %d: %w", uid, err)
	}
	name, _, _ := strings.Cut(line, ":")
	return name, nil
}

// usesPatience is short, since bare uids are meant to work while the directory service is down.
const usesPatience = 3 * time.Second

// Uses describes the accounts and groups that have one of the ids, in any source that the host asks.
// A service that does not answer in time has none.
func Uses(ctx context.Context, ids ...uint32) []string {
	ctx, cancel := context.WithTimeout(ctx, usesPatience)
	defer cancel()
	var accounts, groups []string
	var asking sync.WaitGroup
	asking.Go(func() { accounts = usesIn(ctx, "passwd", "the account %s has the uid %s", ids) })
	asking.Go(func() { groups = usesIn(ctx, "group", "the group %s has the gid %s", ids) })
	asking.Wait()
	return append(accounts, groups...)
}

func usesIn(ctx context.Context, database, format string, ids []uint32) (uses []string) {
	args := []string{database}
	for _, id := range ids {
		args = append(args, strconv.FormatUint(uint64(id), 10))
	}
	command := exec.CommandContext(ctx, "getent", args...)
	command.WaitDelay = time.Second
	found, _ := command.Output() // it fails unless it finds all
	for line := range strings.Lines(string(found)) {
		if fields := strings.Split(line, ":"); len(fields) > 3 {
			uses = append(uses, fmt.Sprintf(format, fields[0], fields[2]))
		}
	}
	return uses
}

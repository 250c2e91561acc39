// Package nss finds the host's accounts. It tries the files first, and then the directory services.
package nss

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"os/user"
	"strconv"

	"bobbin/adapters/internal/getent"
	"bobbin/domain/pool"
)

// Account is a user with a primary group.
type Account = pool.Account

// LookUp returns the account with exactly this name.
func LookUp(name string) (Account, error) { return Await(context.Background(), name) }

// Await is [LookUp] for a caller that may give up.
func Await(ctx context.Context, name string) (Account, error) {
	if found, err := user.Lookup(name); err == nil && found.Username == name {
		return parseAccount(name, found.Uid, found.Gid)
	}
	entries, err := getent.Find(ctx, "passwd", name)
	if err != nil && !errors.Is(err, exec.ErrNotFound) {
		return Account{}, fmt.Errorf("look up the account %q: %w", name, err)
	}
	// A number is taken for a uid, and some services ignore case. Either would get round a ban.
	if len(entries) > 0 && entries[0].Name == name {
		return parseAccount(name, entries[0].ID, entries[0].GID)
	}
	return Account{}, fmt.Errorf("this host has no account %q", name)
}

func parseAccount(name, uid, gid string) (Account, error) {
	ids, err := parseIDs([]string{uid, gid})
	if err != nil {
		return Account{}, fmt.Errorf("the account %q: %w", name, err)
	}
	return Account{UID: ids[0], GID: ids[1], Name: name}, nil
}

// Groups returns all of an account's groups.
func Groups(account Account) ([]uint32, error) {
	texts, err := getent.GroupIDs(context.Background(), account.Name)
	if errors.Is(err, exec.ErrNotFound) {
		texts, err = (&user.User{Username: account.Name, Gid: strconv.FormatUint(uint64(account.GID), 10)}).GroupIds()
	}
	if err != nil {
		return nil, fmt.Errorf("look up the groups of %q: %w", account.Name, err)
	}
	return parseIDs(texts)
}

func parseIDs(texts []string) ([]uint32, error) {
	const none = 1<<32 - 1 // to the kernel it means "leave as it is", which is root
	ids := make([]uint32, len(texts))
	for i, text := range texts {
		id, err := strconv.ParseUint(text, 10, 32)
		if err != nil || id == none {
			return nil, fmt.Errorf("%q is not a uid or gid", text)
		}
		ids[i] = uint32(id)
	}
	return ids, nil
}

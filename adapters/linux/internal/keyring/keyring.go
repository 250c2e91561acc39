// Package keyring removes a uid's keys from the kernel. Its user, user-session and
// persistent keyrings outlive all its processes, and would pass to its next tenant.
package keyring

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/proc"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/sandbox"
)

// Clear returns once the kernel counts no key of the uid, which must have no process.
// For a uid that never had a key, that takes one read.
func Clear(ctx context.Context, uid uint32) error {
	left, err := count(uid)
	if left == 0 || err != nil {
		return err
	}
	refusals := sandbox.OnThread(func(thread sandbox.Thread) error {
		return errors.Join(invalidatePersistent(uid), thread.As(safefs.Owner{UID: uid, GID: uid}, func() error { return invalidateVisible(uid) }))
	})
	// The kernel frees keys in the background, and with a keyring those that only it held. So the count decides.
	err = proc.Poll(ctx, func() (done bool, err error) {
		left, err = count(uid)
		return left == 0, err
	})
	if left > 0 {
		return errors.Join(fmt.Errorf("uid %d has kernel keys that cannot be removed: /proc/key-users counts %d", uid, left), refusals)
	}
	return err
}

// count reads lines such as " 1000:     4 3/3 3/200 40/20000", whose third field starts with the number of keys.
func count(uid uint32) (int, error) {
	users, err := os.ReadFile("/proc/key-users")
	if errors.Is(err, fs.ErrNotExist) { // a kernel without keys
		return 0, nil
	}
	for line := range strings.Lines(string(users)) {
		var owner uint32
		var usage, keys int
		if _, err := fmt.Sscanf(line, "%d: %d %d/", &owner, &usage, &keys); err != nil {
			return 0, fmt.Errorf("/proc/key-users has the line %q: %w", line, err)
		}
		if owner == uid {
			return keys, nil
		}
	}
	return 0, err
}

// invalidatePersistent links the keyring to the calling thread, since only a possessor may invalidate it.
func invalidatePersistent(uid uint32) error {
	serial, err := unix.KeyctlInt(unix.KEYCTL_GET_PERSISTENT, int(uid), unix.KEY_SPEC_THREAD_KEYRING, 0, 0)
	if errors.Is(err, unix.EOPNOTSUPP) {
		return nil
	} else if err != nil {
		return fmt.Errorf("its persistent keyring: %w", err)
	}
	return invalidate(serial)
}

// invalidateVisible needs the uid's own rights: root has none over others' keys, not even to list them.
func invalidateVisible(uid uint32) error {
	const serialField, ownerField, ownerMayDoAll = 0, 5, 0x3f3f0000
	listing, first := os.ReadFile("/proc/keys")
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		if len(fields) <= ownerField || fields[ownerField] != strconv.Itoa(int(int32(uid))) { // printed with a sign
			continue
		}
		serial, err := strconv.ParseInt(fields[serialField], 16, 32)
		if err == nil {
			_ = unix.KeyctlSetperm(int(serial), ownerMayDoAll) // it may have the one right that is needed already
			err = invalidate(int(serial))
		}
		if first == nil {
			first = err
		}
	}
	return first
}

func invalidate(serial int) error {
	if _, err := unix.KeyctlInt(unix.KEYCTL_INVALIDATE, serial, 0, 0, 0); err != nil && !errors.Is(err, unix.ENOKEY) {
		return fmt.Errorf("invalidate the key %08x: %w", serial, err)
	}
	return nil
}

package yarn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/benbjohnson/clock"

	"bobbin/adapters/internal/durable"
)

const (
	keyFileName       = "master-keys"
	unfinishedKeyFile = keyFileName + durable.Unfinished
	saveRetryInterval = time.Second
)

// KeyringOptions configure [OpenKeyring].
type KeyringOptions struct {
	// Algorithm is as for [NewKeyring].
	Algorithm string
	// Dir is the node's own directory. Only one keyring may use it at a time.
	Dir *os.Root
	// Recover keeps the keys in Dir. Without it they live in memory, and those of an earlier run are removed.
	Recover bool
	// Log hears of a damaged file and of failed writes. Nil means [slog.Default].
	Log *slog.Logger
	// clock paces the retries of a failed write. Nil means the system's.
	clock clock.Clock
}

// keyFile keeps a keyring across restarts.
type keyFile struct {
	dir   *os.Root
	log   *slog.Logger
	clock clock.Clock
	saved atomic.Uint64 // the keyring's revision that is durable

	writing sync.Mutex
	failing bool
}

// OpenKeyring returns a keyring with which a restarted node can check tokens before it has registered again.
// A damaged file is set aside, since the ResourceManager sends the current keys again. One from a newer
// release is never touched, and with Recover it is an error.
func OpenKeyring(options KeyringOptions) (*Keyring, error) {
	keys, err := NewKeyring(options.Algorithm)
	if err != nil {
		return nil, err
	}
	file := &keyFile{dir: options.Dir, log: cmp.Or(options.Log, slog.Default()), clock: cmp.Or(options.clock, clock.New())}
	stored, err := file.load()
	switch newer := errors.Is(err, errNewerKeys); {
	case newer && options.Recover:
		return nil, fmt.Errorf("%s: %w; run that release, or remove the file, at the cost of NMTokens that are signed with older keys", file.path(keyFileName), err)
	case newer:
	case err != nil:
		return nil, fmt.Errorf("%s: %w", file.path(keyFileName), err)
	case options.Recover:
		keys.file = file
		keys.restore(stored)
	default: // or they would be valid again whenever recovery is turned back on
		if err := errors.Join(file.dir.RemoveAll(keyFileName), file.dir.RemoveAll(unfinishedKeyFile)); err != nil {
			return nil, fmt.Errorf("remove the master keys of an earlier run from %s: %w", file.dir.Name(), err)
		}
	}
	return keys, nil
}

// trySave saves any change. A failure must not stop heartbeats, and the next one tries again.
func (k *Keyring) trySave() {
	k.mu.Lock()
	revision := k.revision
	k.mu.Unlock()
	k.save(revision)
}

// awaitSaved returns once the revision is durable, and fails only when ctx ends.
func (k *Keyring) awaitSaved(ctx context.Context, revision uint64) error {
	for !k.save(revision) {
		select {
		case <-k.file.clock.After(saveRetryInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// save reports whether the revision is durable. Those who wait behind one write share the next.
func (k *Keyring) save(revision uint64) bool {
	f := k.file
	if f == nil || f.saved.Load() >= revision {
		return true
	}
	f.writing.Lock()
	defer f.writing.Unlock()
	if f.saved.Load() >= revision {
		return true
	}
	stored, latest := k.snapshot()
	content, err := stored.seal()
	if err == nil {
		err = durable.Replace(f.dir, keyFileName, content)
	}
	if err == nil {
		f.saved.Store(latest)
	} else if !f.failing {
		f.log.Error("cannot save the master keys, so starts with a new key wait; retrying", "file", f.path(keyFileName), "cause", err)
	}
	f.failing = err != nil
	return err == nil
}

func (f *keyFile) path(name string) string { return filepath.Join(f.dir.Name(), name) }

func (f *keyFile) load() (storedKeys, error) {
	content, err := f.dir.ReadFile(keyFileName)
	if errors.Is(err, fs.ErrNotExist) {
		return storedKeys{}, nil
	} else if err != nil {
		return storedKeys{}, err
	}
	stored, err := unsealKeys(content)
	if err == nil || errors.Is(err, errNewerKeys) {
		return stored, err
	}
	aside := fmt.Sprintf("%s.damaged-%08x", keyFileName, crc32.Checksum(content, castagnoli))
	if failure := f.dir.Rename(keyFileName, aside); failure != nil {
		return storedKeys{}, fmt.Errorf("%w, and the file cannot be set aside: %w", err, failure)
	}
	f.log.Error("the saved master keys are damaged, so calls wait until the node has registered, and tokens signed with older keys are refused",
		"cause", err, "kept", f.path(aside))
	return storedKeys{}, nil
}

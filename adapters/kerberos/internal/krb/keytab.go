package krb

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/types"
)

// Key is a principal's long-term key.
type Key struct {
	Owner   Principal
	Version int
	types.EncryptionKey
}

// String leaves out the key itself.
func (k Key) String() string { return fmt.Sprintf("key %d of %s", k.Version, k.Owner) }

// ParseKeytab returns a keytab's keys, the newest first.
func ParseKeytab(content []byte) ([]Key, error) {
	table := keytab.New()
	if Decode(table, content) != nil {
		return nil, errors.New("the file is not a keytab, or is cut short")
	}
	keys := make([]Key, len(table.Entries))
	for i, entry := range table.Entries {
		keys[i] = Key{Owner: Named(entry.Principal.Components, entry.Principal.Realm), Version: int(entry.KVNO), EncryptionKey: entry.Key}
	}
	slices.SortStableFunc(keys, func(a, b Key) int { return cmp.Compare(b.Version, a.Version) })
	return keys, nil
}

// KeysOf returns a principal's keys of the permitted types. It fails if there is none.
func KeysOf(keys []Key, owner Principal, ciphers []int32) (usable []Key, _ error) {
	var others []string
	owned := false
	for _, key := range keys {
		switch {
		case key.Owner != owner:
			others = append(others, key.Owner.String())
		case slices.Contains(ciphers, key.KeyType):
			usable = append(usable, key)
		default:
			owned = true
		}
	}
	slices.Sort(others)
	switch {
	case len(usable) > 0:
		return usable, nil
	case owned:
		return nil, fmt.Errorf("the keytab has no key of a permitted AES type for %s", owner)
	default:
		return nil, fmt.Errorf("the keytab has no key for %s, only for %v", owner, slices.Compact(others))
	}
}

package store

import (
	"encoding/binary"
	"fmt"

	"go.etcd.io/bbolt"
)

// A bucket's sequence number is the sum of its values' checksums. A value that has gone missing,
// or been replaced by an older one, has a sound checksum of its own, but spoils the sum.
func share(value []byte) uint64 {
	if len(value) < checksumSize {
		return 0
	}
	return uint64(binary.BigEndian.Uint32(value))
}

func put(bucket *bbolt.Bucket, key []byte, content any) error {
	value, err := seal(key, content)
	if err != nil {
		return err
	}
	if err := bucket.SetSequence(bucket.Sequence() - share(bucket.Get(key)) + share(value)); err != nil {
		return err
	}
	return bucket.Put(key, value)
}

func remove(bucket *bbolt.Bucket, key []byte) error {
	if err := bucket.SetSequence(bucket.Sequence() - share(bucket.Get(key))); err != nil {
		return err
	}
	return bucket.Delete(key)
}

func forEach(tx *bbolt.Tx, name []byte, read func(key, payload []byte) error) error {
	bucket := tx.Bucket(name)
	if bucket == nil {
		return fmt.Errorf("%w: its %s are missing", ErrDamaged, name)
	}
	var sum uint64
	err := bucket.ForEach(func(key, value []byte) error {
		payload, err := unseal(key, value)
		if err != nil {
			return fmt.Errorf("%s/%.100s: %w", name, key, err)
		}
		if err := read(key, payload); err != nil { // although it is as it was written
			return fmt.Errorf("%s/%.100s: %w: %w", name, key, ErrNewer, err)
		}
		sum += share(value)
		return nil
	})
	if err == nil && sum != bucket.Sequence() {
		return fmt.Errorf("%w: some of its %s are missing or out of date", ErrDamaged, name)
	}
	return err
}

// Package store keeps a node's state in a bbolt file.
package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"go.etcd.io/bbolt"
	bbolterrors "go.etcd.io/bbolt/errors"

	"bobbin/domain"
	"bobbin/ports"
	"bobbin/ports/codec"
)

const fileName = "state.db"

var (
	recordsBucket  = []byte("records")
	launchesBucket = []byte("launches")
)

// Store is a [ports.Store].
type Store struct {
	db   *bbolt.DB
	path string
}

// Open opens the store in dir, or makes an empty one. It holds credentials, so only its owner can read it.
func Open(dir *os.Root) (_ *Store, err error) {
	s := &Store{path: dir.Name() + "/" + fileName}
	defer s.explain(&err)
	s.db, err = bbolt.Open(fileName, 0o600, &bbolt.Options{
		OpenFile:       dir.OpenFile,
		Timeout:        time.Second,
		NoFreelistSync: true, // a page less to write in each commit; opening rebuilds it
		FreelistType:   bbolt.FreelistMapType,
	})
	if errors.Is(err, bbolterrors.ErrTimeout) {
		err = errors.New("another process has it open")
	}
	if err != nil {
		return nil, err
	}
	// A new file's name must be as durable as what is written to it.
	parent, err := dir.Open(".")
	if err == nil {
		err = errors.Join(parent.Sync(), parent.Close())
	}
	if err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	return s, nil
}

// explain names the file in an error. bbolt panics on some damaged pages, which is an error too.
func (s *Store) explain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the file is damaged: %v", cause)
	}
	if *err != nil {
		*err = fmt.Errorf("%s: %w", s.path, *err)
	}
}

// Close waits for a commit in flight.
func (s *Store) Close() error { return s.db.Close() }

// Load implements [ports.Store].
func (s *Store) Load(context.Context) (_ ports.Stored, err error) {
	defer s.explain(&err)
	stored := ports.Stored{Launches: map[domain.LaunchHandle]*ports.LaunchContext{}}
	err = s.db.View(func(tx *bbolt.Tx) error {
		return errors.Join(
			forEach(tx, recordsBucket, func(_, payload []byte) error {
				record, err := decodeRecord(payload)
				stored.Records = append(stored.Records, record)
				return err
			}),
			forEach(tx, launchesBucket, func(key, payload []byte) error {
				handle, err := strconv.ParseUint(string(key), 10, 64)
				if err != nil {
					return err
				}
				stored.Launches[domain.LaunchHandle(handle)], err = decodeLaunch(payload)
				return err
			}))
	})
	if err != nil {
		return ports.Stored{}, err
	}
	slices.SortFunc(stored.Records, func(a, b domain.Record) int { return a.Subject().Compare(b.Subject()) })
	return stored, nil
}

func forEach(tx *bbolt.Tx, name []byte, read func(key, payload []byte) error) error {
	bucket := tx.Bucket(name)
	if bucket == nil {
		return nil
	}
	return bucket.ForEach(func(key, value []byte) error {
		payload, err := unseal(key, value)
		if err == nil {
			err = read(key, payload)
		}
		if err != nil {
			return fmt.Errorf("%s/%s: %w", name, key, err)
		}
		return nil
	})
}

// Commit implements [ports.Store].
func (s *Store) Commit(_ context.Context, writes []ports.Write) (err error) {
	defer s.explain(&err)
	return s.db.Update(func(tx *bbolt.Tx) error {
		records, err := tx.CreateBucketIfNotExists(recordsBucket)
		if err != nil {
			return err
		}
		launches, err := tx.CreateBucketIfNotExists(launchesBucket)
		for i := 0; err == nil && i < len(writes); i++ {
			err = apply(records, launches, writes[i])
		}
		return err
	})
}

func apply(records, launches *bbolt.Bucket, write ports.Write) error {
	switch e := write.Effect.(type) {
	case domain.Save:
		return put(records, []byte(e.Record.Subject().String()), codec.Record{Record: e.Record})
	case domain.Erase:
		return records.Delete([]byte(e.Subject.String()))
	case domain.KeepLaunch:
		return put(launches, launchKey(e.Handle), write.Launch)
	case domain.DropLaunch:
		return launches.Delete(launchKey(e.Handle))
	default:
		return fmt.Errorf("%T is not a write", e)
	}
}

func launchKey(handle domain.LaunchHandle) []byte { return strconv.AppendUint(nil, uint64(handle), 10) }

func put(bucket *bbolt.Bucket, key []byte, content any) error {
	value, err := seal(key, content)
	if err != nil {
		return err
	}
	return bucket.Put(key, value)
}

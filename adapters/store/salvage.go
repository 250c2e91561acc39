package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"bobbin/adapters/internal/durable"
)

const (
	damagedPrefix  = fileName + ".damaged-"
	salvagedSuffix = ".jsonl"
)

// Salvage replaces each file that [SetAside] has named by the records that are whole in it, one on each line.
// The rest goes, since it holds the secrets of launches, and no page of a damaged file can be trusted to say where.
func Salvage(dir *os.Root) error {
	names, err := fs.Glob(dir.FS(), damagedPrefix+"*")
	for _, name := range names {
		if !strings.Contains(name, salvagedSuffix) {
			err = errors.Join(err, salvage(dir, name))
		}
	}
	return err
}

// salvage can be repeated after a crash at any point.
func salvage(dir *os.Root, name string) error {
	content, err := dir.ReadFile(name)
	if err != nil {
		return err
	}
	if _, err := dir.Lstat(name + salvagedSuffix); err != nil {
		if err := durable.Replace(dir, name+salvagedSuffix, wholeRecords(content)); err != nil {
			return err
		}
	}
	if err := durable.Overwrite(dir, name, make([]byte, len(content))); err != nil {
		return err
	}
	return dir.Remove(name)
}

// wholeRecords finds values by their form and their checksums. Free pages may have earlier versions of one.
func wholeRecords(content []byte) []byte {
	var lines []string
	start := []byte{formatVersion, '{', '"'}
	for at := checksumSize; at < len(content); at++ {
		skip := bytes.Index(content[at:], start)
		if skip < 0 {
			break
		}
		at += skip
		var payload json.RawMessage
		if json.NewDecoder(bytes.NewReader(content[at+1:])).Decode(&payload) != nil {
			continue
		}
		if record, err := decodeRecord(payload); err == nil {
			if _, err := unseal([]byte(record.Subject().String()), content[at-checksumSize:at+1+len(payload)]); err == nil {
				lines = append(lines, string(payload)+"\n")
			}
		}
	}
	slices.Sort(lines)
	return []byte(strings.Join(slices.Compact(lines), ""))
}

package store

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"

	"bobbin/domain"
	"bobbin/ports"
	"bobbin/ports/codec"
)

// A value is a checksum, a format version and JSON. bbolt checks only its own
// meta pages. The checksum covers the key too, so a value cannot pass for another.
const (
	formatVersion = 1
	checksumSize  = 4
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(key, rest []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, rest)
}

func seal(key []byte, content any) ([]byte, error) {
	payload, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	value := append([]byte{checksumSize: formatVersion}, payload...)
	binary.BigEndian.PutUint32(value, checksum(key, value[checksumSize:]))
	return value, nil
}

func unseal(key, value []byte) ([]byte, error) {
	if len(value) <= checksumSize || binary.BigEndian.Uint32(value) != checksum(key, value[checksumSize:]) {
		return nil, fmt.Errorf("the checksum does not match, so %w", ErrDamaged)
	}
	if version := value[checksumSize]; version != formatVersion {
		return nil, fmt.Errorf("%w, in format version %d; this one reads %d", ErrNewer, version, formatVersion)
	}
	return value[checksumSize+1:], nil
}

func decodeRecord(payload []byte) (domain.Record, error) {
	var tagged codec.Record
	err := json.Unmarshal(payload, &tagged)
	return tagged.Record, err
}

func decodeLaunch(payload []byte) (*ports.LaunchContext, error) {
	launch := new(ports.LaunchContext)
	return launch, json.Unmarshal(payload, launch)
}

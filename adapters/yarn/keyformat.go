package yarn

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"

	"bobbin/domain"
)

// The key file is a CRC-32C of the rest, a format version and JSON. Every release must keep
// the first two, since that is how an older one tells a newer file from a damaged one.
const (
	keyFormat    = 1
	checksumSize = 4
)

var (
	castagnoli   = crc32.MakeTable(crc32.Castagnoli)
	errNewerKeys = errors.New("it is from a newer Bobbin")
)

type storedKeys struct {
	ContainerTokens, NodeTokens rollingKey
	LastStarts                  []storedStart
}

type storedStart struct {
	Cluster int64
	App     int32
	Attempt int32
	Key     *masterKey
}

func (s storedKeys) seal() ([]byte, error) {
	payload, err := json.Marshal(s)
	content := append([]byte{checksumSize: keyFormat}, payload...)
	binary.BigEndian.PutUint32(content, crc32.Checksum(content[checksumSize:], castagnoli))
	return content, err
}

func unsealKeys(content []byte) (storedKeys, error) {
	if len(content) <= checksumSize || binary.BigEndian.Uint32(content) != crc32.Checksum(content[checksumSize:], castagnoli) {
		return storedKeys{}, errors.New("the checksum does not match")
	}
	if format := content[checksumSize]; format > keyFormat {
		return storedKeys{}, fmt.Errorf("%w: its format is %d, and this one reads %d", errNewerKeys, format, keyFormat)
	}
	var stored storedKeys
	err := json.Unmarshal(content[checksumSize+1:], &stored)
	return stored, err
}

func (k *Keyring) snapshot() (stored storedKeys, revision uint64) {
	k.mu.Lock()
	defer k.mu.Unlock()
	stored = storedKeys{ContainerTokens: k.containerTokens, NodeTokens: k.nodeTokens}
	for app, attempts := range k.lastStart {
		for seq, last := range attempts {
			stored.LastStarts = append(stored.LastStarts, storedStart{Cluster: app.Cluster, App: app.Seq, Attempt: seq, Key: last.key})
		}
	}
	return stored, k.revision
}

// restore fills a keyring that is not shared yet.
func (k *Keyring) restore(stored storedKeys) {
	k.containerTokens, k.nodeTokens = stored.ContainerTokens, stored.NodeTokens
	for _, start := range stored.LastStarts {
		attempt := domain.AttemptID{App: domain.AppID{Cluster: start.Cluster, Seq: start.App}, Seq: start.Attempt}
		k.setLastStart(attempt, attemptKey{key: start.Key})
	}
}

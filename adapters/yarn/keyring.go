package yarn

import (
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"hash"
	"strings"
	"sync"

	"bobbin/adapters/internal/pb"
	"bobbin/domain"
)

// Keyring holds the master keys that tokens are signed with. It lives in memory only,
// and is safe for concurrent use.
type Keyring struct {
	hash func() hash.Hash

	mu              sync.Mutex
	containerTokens rollingKey
	nodeTokens      rollingKey
	// lastStart lets an ApplicationMaster that outlives two rolls keep using its NMToken.
	lastStart map[domain.AppID]map[int32]*masterKey
}

type masterKey struct {
	id     int32
	secret []byte
}

// rollingKey is the newest key, and the one before it. Either may be nil.
type rollingKey struct{ current, previous *masterKey }

// NewKeyring returns an empty keyring. The algorithm is the cluster's
// hadoop.security.secret-manager.key-generator.algorithm, by default HmacSHA1.
func NewKeyring(algorithm string) (*Keyring, error) {
	h, known := map[string]func() hash.Hash{
		"hmacsha1":   sha1.New,
		"hmacsha224": sha256.New224,
		"hmacsha256": sha256.New,
		"hmacsha384": sha512.New384,
		"hmacsha512": sha512.New,
	}[strings.ToLower(algorithm)]
	if !known {
		return nil, fmt.Errorf("token algorithm %q is not HmacSHA1, HmacSHA224, HmacSHA256, HmacSHA384 or HmacSHA512", algorithm)
	}
	return &Keyring{hash: h, lastStart: map[domain.AppID]map[int32]*masterKey{}}, nil
}

// password returns what the holder of a token with this identifier must know.
func (k *Keyring) password(key *masterKey, identifier []byte) []byte {
	mac := hmac.New(k.hash, key.secret)
	mac.Write(identifier)
	return mac.Sum(nil)
}

// install takes the keys from a ResourceManager's answer, which may lack either.
func (k *Keyring) install(containerTokens, nodeTokens *pb.MasterKey) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.containerTokens.roll(containerTokens)
	k.nodeTokens.roll(nodeTokens)
}

func (k *Keyring) ready() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.containerTokens.current != nil && k.nodeTokens.current != nil
}

// lastKnown names the current keys. A ResourceManager compares only ids, so the secrets stay here.
func (k *Keyring) lastKnown() (containerTokens, nodeTokens *pb.MasterKey) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.containerTokens.name(), k.nodeTokens.name()
}

func (k *Keyring) containerTokenKey(id int32) *masterKey {
	k.mu.Lock()
	defer k.mu.Unlock()
	return findKey(id, k.containerTokens.current, k.containerTokens.previous)
}

func (k *Keyring) nodeTokenKey(attempt domain.AttemptID, id int32) *masterKey {
	k.mu.Lock()
	defer k.mu.Unlock()
	return findKey(id, k.nodeTokens.current, k.nodeTokens.previous, k.lastStart[attempt.App][attempt.Seq])
}

func (k *Keyring) recordStart(attempt domain.AttemptID, key *masterKey) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.lastStart[attempt.App] == nil {
		k.lastStart[attempt.App] = map[int32]*masterKey{}
	}
	k.lastStart[attempt.App][attempt.Seq] = key
}

func (k *Keyring) forget(apps []domain.AppID) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, app := range apps {
		delete(k.lastStart, app)
	}
}

func (r *rollingKey) roll(key *pb.MasterKey) {
	if len(key.GetBytes()) == 0 {
		return
	}
	if findKey(key.GetKeyId(), r.current) == nil {
		r.previous = r.current
	}
	r.current = &masterKey{id: key.GetKeyId(), secret: key.GetBytes()}
}

func (r *rollingKey) name() *pb.MasterKey {
	var id int32
	if r.current != nil {
		id = r.current.id
	}
	return &pb.MasterKey{KeyId: &id}
}

func findKey(id int32, candidates ...*masterKey) *masterKey {
	for _, key := range candidates {
		if key != nil && key.id == id {
			return key
		}
	}
	return nil
}

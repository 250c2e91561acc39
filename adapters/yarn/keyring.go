package yarn

import (
	"crypto/hmac"
	"hash"
	"maps"
	"slices"
	"sync"

	"bobbin/adapters/internal/hmacs"
	"bobbin/adapters/internal/pb"
	"bobbin/domain"
)

// Keyring holds the master keys that tokens are signed with. It is safe for concurrent use.
type Keyring struct {
	hash func() hash.Hash
	file *keyFile // nil if the keys live in memory only

	mu              sync.Mutex
	containerTokens rollingKey
	nodeTokens      rollingKey
	// lastStart lets an ApplicationMaster that outlives two rolls keep using its NMToken.
	lastStart map[domain.AppID]map[int32]attemptKey
	// revision counts the changes, so that a caller can wait for its own to be durable.
	revision uint64
}

type attemptKey struct {
	key *masterKey
	// revision is zero for a key that an earlier process recorded.
	revision uint64
}

// masterKey never changes. Its fields and those of rollingKey are named in the key file.
type masterKey struct {
	ID     int32
	Secret []byte
}

// rollingKey is the newest key, and the one before it. Either may be nil.
type rollingKey struct{ Current, Previous *masterKey }

// NewKeyring returns an empty keyring that lives in memory only. The algorithm is the cluster's
// hadoop.security.secret-manager.key-generator.algorithm, by default HmacSHA1.
func NewKeyring(algorithm string) (*Keyring, error) {
	h, err := hmacs.ByName(algorithm)
	if err != nil {
		return nil, err
	}
	return &Keyring{hash: h, lastStart: map[domain.AppID]map[int32]attemptKey{}}, nil
}

// password returns what the holder of a token with this identifier must know.
func (k *Keyring) password(key *masterKey, identifier []byte) []byte {
	mac := hmac.New(k.hash, key.Secret)
	mac.Write(identifier)
	return mac.Sum(nil)
}

// install takes the keys from a ResourceManager's answer, which may lack either.
func (k *Keyring) install(containerTokens, nodeTokens *pb.MasterKey) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.containerTokens.roll(containerTokens) {
		k.revision++
	}
	if k.nodeTokens.roll(nodeTokens) {
		k.revision++
	}
}

func (k *Keyring) ready() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.containerTokens.Current != nil && k.nodeTokens.Current != nil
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
	return findKey(id, k.containerTokens.Current, k.containerTokens.Previous)
}

func (k *Keyring) nodeTokenKey(attempt domain.AttemptID, id int32) *masterKey {
	k.mu.Lock()
	defer k.mu.Unlock()
	return findKey(id, k.nodeTokens.Current, k.nodeTokens.Previous, k.lastStart[attempt.App][attempt.Seq].key)
}

// recordStart returns the revision from which the keyring has this key for the attempt.
func (k *Keyring) recordStart(attempt domain.AttemptID, key *masterKey) (revision uint64) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if known := k.lastStart[attempt.App][attempt.Seq]; key.equal(known.key) {
		return known.revision
	}
	k.revision++
	k.setLastStart(attempt, attemptKey{key: key, revision: k.revision})
	return k.revision
}

func (k *Keyring) setLastStart(attempt domain.AttemptID, key attemptKey) {
	if k.lastStart[attempt.App] == nil {
		k.lastStart[attempt.App] = map[int32]attemptKey{}
	}
	k.lastStart[attempt.App][attempt.Seq] = key
}

func (k *Keyring) forget(apps []domain.AppID) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, app := range apps {
		if k.lastStart[app] != nil {
			delete(k.lastStart, app)
			k.revision++
		}
	}
}

// abandoned lists the applications that only an earlier process knew. One with a start since then may
// be newer than the list of those that run.
func (k *Keyring) abandoned(running []domain.AppID) []domain.AppID {
	k.mu.Lock()
	defer k.mu.Unlock()
	inherited := map[domain.AppID]bool{}
	for app, attempts := range k.lastStart {
		if !slices.ContainsFunc(slices.Collect(maps.Values(attempts)), func(a attemptKey) bool { return a.revision > 0 }) {
			inherited[app] = true
		}
	}
	for _, app := range running {
		delete(inherited, app)
	}
	return slices.Collect(maps.Keys(inherited))
}

func (m *masterKey) equal(other *masterKey) bool {
	return other != nil && m.ID == other.ID && hmac.Equal(m.Secret, other.Secret)
}

func (r *rollingKey) roll(offered *pb.MasterKey) (changed bool) {
	key := &masterKey{ID: offered.GetKeyId(), Secret: offered.GetBytes()}
	if len(key.Secret) == 0 || key.equal(r.Current) {
		return false
	}
	if findKey(key.ID, r.Current) == nil {
		r.Previous = r.Current
	}
	r.Current = key
	return true
}

func (r *rollingKey) name() *pb.MasterKey {
	var id int32
	if r.Current != nil {
		id = r.Current.ID
	}
	return &pb.MasterKey{KeyId: &id}
}

func findKey(id int32, candidates ...*masterKey) *masterKey {
	for _, key := range candidates {
		if key != nil && key.ID == id {
			return key
		}
	}
	return nil
}

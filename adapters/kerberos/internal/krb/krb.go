// Package krb holds what Kerberos's clients and servers share: names, keys and tickets.
//
// The library beneath it panics on some malformed input, and quotes keys in some errors. Neither gets past here.
package krb

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/iana"
	"github.com/jcmturner/gokrb5/v8/iana/nametype"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
)

// Principal is a full name.
type Principal struct {
	// Name has its components joined by slashes.
	Name, Realm string
}

// ParsePrincipal reads NAME or NAME@REALM.
func ParsePrincipal(text, defaultRealm string) (Principal, error) {
	name, realm, hasRealm := strings.Cut(text, "@")
	if !hasRealm {
		realm = defaultRealm
	}
	switch {
	case slices.Contains(strings.Split(name, "/"), "") || strings.Contains(realm, "@") || hasRealm && realm == "":
		return Principal{}, fmt.Errorf("%.100q is not a principal", text)
	case realm == "":
		return Principal{}, fmt.Errorf("%.100q names no realm, and krb5.conf has no default_realm", text)
	}
	return Principal{Name: name, Realm: realm}, nil
}

// Named returns the principal in a message. A separator inside a component is escaped, so two names never look alike.
func Named(components []string, realm string) Principal {
	escaped := make([]string, len(components))
	for i, component := range components {
		escaped[i] = strings.NewReplacer(`\`, `\\`, "/", `\/`, "@", `\@`).Replace(component)
	}
	return Principal{Name: strings.Join(escaped, "/"), Realm: realm}
}

func (p Principal) String() string { return p.Name + "@" + p.Realm }

// Wire returns the name as messages have it.
func (p Principal) Wire() types.PrincipalName {
	name := types.NewPrincipalName(nametype.KRB_NT_PRINCIPAL, p.Name)
	if name.NameString[0] == "krbtgt" {
		name.NameType = nametype.KRB_NT_SRV_INST
	}
	return name
}

// Ticket is a ticket with what its holder needs to use it.
type Ticket struct {
	Client, Service Principal
	Sealed          messages.Ticket
	Key             types.EncryptionKey
	// Start and End are by this host's clock.
	Start, End time.Time
}

// String leaves out the key.
func (t Ticket) String() string { return "a ticket for " + t.Service.String() }

// Authenticator returns a fresh proof that the ticket's holder is there.
func (t Ticket) Authenticator(now time.Time) types.Authenticator {
	now = now.UTC()
	return types.Authenticator{
		AVNO: iana.PVNO, CRealm: t.Client.Realm, CName: t.Client.Wire(),
		CTime: now.Truncate(time.Second), Cusec: now.Nanosecond() / 1000, SeqNumber: int64(Nonce()),
	}
}

// Nonce returns a random number that is small enough for implementations that take it for signed.
func Nonce() int {
	var random [4]byte
	rand.Read(random[:])
	return int(binary.BigEndian.Uint32(random[:])>>2) + 1
}

// NewKeyLike returns a random key of the same type.
func NewKeyLike(key types.EncryptionKey) types.EncryptionKey {
	fresh := types.EncryptionKey{KeyType: key.KeyType, KeyValue: make([]byte, len(key.KeyValue))}
	rand.Read(fresh.KeyValue)
	return fresh
}

// ErrMalformed reports bytes that are not the message that was due.
var ErrMalformed = errors.New("a Kerberos message is malformed")

// Decode fills in one of the library's messages.
func Decode(message interface{ Unmarshal([]byte) error }, encoded []byte) (err error) {
	defer func() {
		if recover() != nil {
			err = ErrMalformed
		}
	}()
	if message.Unmarshal(encoded) != nil {
		return ErrMalformed
	}
	return nil
}

// ErrWrongKey reports bytes that were sealed with another key, or altered.
var ErrWrongKey = errors.New("the key does not fit")

// Decrypt opens and verifies sealed bytes.
func Decrypt(sealed []byte, key types.EncryptionKey, usage uint32) ([]byte, error) {
	cipher, err := crypto.GetEtype(key.KeyType)
	if err != nil || len(sealed) < cipher.GetConfounderByteSize()+cipher.GetHMACBitLength()/8 {
		return nil, ErrWrongKey
	}
	plain, err := cipher.DecryptMessage(key.KeyValue, sealed, usage)
	if err != nil {
		return nil, ErrWrongKey
	}
	return plain, nil
}

// Open decrypts and decodes a message's encrypted part.
func Open(into interface{ Unmarshal([]byte) error }, sealed types.EncryptedData, key types.EncryptionKey, usage uint32) error {
	plain, err := Decrypt(sealed.Cipher, key, usage)
	if err != nil {
		return err
	}
	return Decode(into, plain)
}

// SkewError describes two clocks that are too far apart.
func SkewError(peer string, theirs, ours time.Time) error {
	direction := "ahead of"
	if ours.Before(theirs) {
		direction = "behind"
	}
	return fmt.Errorf("clock skew: this host's clock is %v %s %s's", ours.Sub(theirs).Abs().Round(time.Second), direction, peer)
}

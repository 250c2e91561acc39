package registry

import (
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"net/netip"
	"strings"
)

// Account is an identity in one of ZooKeeper's schemes.
type Account struct{ Scheme, ID string }

// The schemes that the rules know.
const (
	SchemeSASL   = "sasl"
	SchemeDigest = "digest"
	SchemeWorld  = "world"
)

// Anyone is everybody, authenticated or not.
func Anyone() Account { return Account{Scheme: SchemeWorld, ID: "anyone"} }

// String leaves out a digest's hash, from which a weak password could be guessed.
func (a Account) String() string {
	if a.Scheme == SchemeDigest {
		a.ID, _, _ = strings.Cut(a.ID, ":")
	}
	return a.Scheme + ":" + a.ID
}

// Digest returns the account of whoever logs in with an id and a password.
func Digest(id, password string) (Account, error) {
	if id == "" || password == "" || strings.ContainsAny(id, ":,") {
		return Account{}, errors.New("a digest identity needs a password, and an id without a colon or comma")
	}
	sum := sha1.Sum([]byte(id + ":" + password))
	return Account{Scheme: SchemeDigest, ID: id + ":" + base64.StdEncoding.EncodeToString(sum[:])}, nil
}

// isMasked reports a digest whose hash ZooKeeper has withheld from a caller who may not administer the node.
func (a Account) isMasked() bool { return a.Scheme == SchemeDigest && strings.HasSuffix(a.ID, ":x") }

// ParseAccounts reads a list such as "sasl:yarn@, digest:app:HASH". A name that ends in @ gains the realm.
func ParseAccounts(list, realm string) (accounts []Account, _ error) {
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		scheme, id, _ := strings.Cut(item, ":")
		account := Account{Scheme: strings.TrimSpace(scheme), ID: strings.TrimSpace(id)}
		if account.Scheme == SchemeSASL && strings.HasSuffix(account.ID, "@") {
			account.ID += realm
		}
		if err := account.check(); err != nil {
			return nil, fmt.Errorf("the account %q %w", account, err)
		}
		accounts = append(accounts, account)
	}
	return accounts, nil
}

func (a Account) check() error {
	switch _, hash, _ := strings.Cut(a.ID, ":"); {
	case a.ID == "":
		return errors.New("is not SCHEME:ID, such as sasl:yarn@")
	case a.Scheme == SchemeSASL && strings.HasSuffix(a.ID, "@"):
		return errors.New("needs a realm, and none is known")
	case a.Scheme == SchemeSASL && (a.ID[0] == '@' || strings.Count(a.ID, "@") > 1 || strings.ContainsAny(a.ID, " \t\n:")):
		return errors.New("is not one principal; is a comma missing?")
	case a.Scheme == SchemeSASL, a.Scheme == "x509":
		return nil
	case a.Scheme == SchemeDigest:
		if sum, err := base64.StdEncoding.DecodeString(hash); err != nil || len(sum) < sha1.Size {
			return errors.New("needs the hash of its password, in base64, after a second colon")
		}
		return nil
	case a.Scheme == "ip":
		address, _, _ := strings.Cut(a.ID, "/")
		if _, err := netip.ParseAddr(address); err != nil {
			return errors.New("has no IP address")
		}
		return nil
	default:
		return errors.New("must have the scheme sasl, digest, x509 or ip")
	}
}

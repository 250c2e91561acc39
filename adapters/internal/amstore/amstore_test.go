package amstore_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"google.golang.org/protobuf/encoding/protowire"

	"bobbin/adapters/internal/amstore"
	"bobbin/adapters/internal/tokenfile"
	"bobbin/adapters/pki"
	"bobbin/domain"
)

func TestAStoreNeedsAUsablePassword(t *testing.T) {
	for phrase, password := range map[string]string{"not its password": "", "zero byte": "hun\x00ter"} {
		_, err := amstore.Unpack(tokenfile.OfSecrets(map[string][]byte{amstore.TrustStore: {1}, amstore.TrustStore + amstore.PasswordSuffix: []byte(password)}))
		if err == nil || !strings.Contains(err.Error(), phrase) || !strings.Contains(err.Error(), amstore.TrustStore) || strings.Contains(err.Error(), "hun") {
			t.Errorf("got %v, want %q", err, phrase)
		}
	}
}

func TestCredentialsInTheProtobufFormatAreRead(t *testing.T) {
	field := func(number protowire.Number, value string) string {
		return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), value))
	}
	message := field(2, field(1, amstore.KeyStore)+field(3, "opaque")) + field(2, field(1, amstore.KeyStore+amstore.PasswordSuffix)+field(3, "pä$$"))
	delivery, err := amstore.Unpack(protowire.AppendString([]byte("HDTS\x01"), message))
	if err != nil || len(delivery.Files) != 1 || string(delivery.Files[0].Content) != "opaque" || delivery.Passwords["KEYSTORE_PASSWORD"] != "pä$$" {
		t.Errorf("got %+v and %v", delivery, err)
	}
}

// A byte of 0xff in a length claims gigabytes.
func TestADamagedStoreIsDeliveredWithoutCopies(t *testing.T) {
	authority, err := pki.New(time.Now())
	if err != nil {
		t.Fatal(err)
	}
	credentials, err := authority.Issue(domain.AppID{Cluster: 1, Seq: 1}, time.Now(), time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	secrets, _ := tokenfile.Secrets(credentials)
	for at, sound := range secrets[amstore.KeyStore] {
		if sound == 0xff {
			continue
		}
		secrets[amstore.KeyStore][at] = 0xff
		const bothStoresAndTheAuthority = 3
		if delivery, err := amstore.Unpack(tokenfile.OfSecrets(secrets)); err != nil || len(delivery.Files) != bothStoresAndTheAuthority {
			t.Fatalf("with byte %d damaged, got %d files and %v", at, len(delivery.Files), err)
		}
		secrets[amstore.KeyStore][at] = sound
	}
}

func TestALargeStoreOrPasswordIsDeliveredWithoutCopies(t *testing.T) {
	for _, c := range []struct{ certificate, password, files int }{{60 << 10, 1024, 2}, {64 << 10, 8, 1}, {100, 1025, 1}} {
		store, password := keystore.New(), bytes.Repeat([]byte("p"), c.password)
		var encoded bytes.Buffer
		entry := keystore.TrustedCertificateEntry{Certificate: keystore.Certificate{Type: "X509", Content: make([]byte, c.certificate)}}
		if err := errors.Join(store.SetTrustedCertificateEntry("ca", entry), store.Store(&encoded, password)); err != nil {
			t.Fatal(err)
		}
		delivery, err := amstore.Unpack(tokenfile.OfSecrets(map[string][]byte{
			amstore.TrustStore: encoded.Bytes(), amstore.TrustStore + amstore.PasswordSuffix: password,
		}))
		if err != nil || len(delivery.Files) != c.files {
			t.Errorf("%+v: got %d files and %v", c, len(delivery.Files), err)
		}
	}
}

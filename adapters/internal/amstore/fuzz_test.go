package amstore_test

import (
	"bytes"
	"testing"

	"github.com/pavlo-v-chernykh/keystore-go/v4"

	"bobbin/adapters/internal/amstore"
	"bobbin/adapters/internal/tokenfile"
)

func FuzzStores(f *testing.F) {
	password, store, certificate := []byte("password"), keystore.New(), keystore.Certificate{Type: "X509", Content: []byte{1}}
	var seed bytes.Buffer
	if store.SetTrustedCertificateEntry("ca", keystore.TrustedCertificateEntry{Certificate: certificate}) != nil ||
		store.SetPrivateKeyEntry("key", keystore.PrivateKeyEntry{PrivateKey: []byte{2}, CertificateChain: []keystore.Certificate{certificate}}, password) != nil ||
		store.Store(&seed, password) != nil {
		f.Fatal("cannot make a store")
	}
	f.Add(seed.Bytes())
	f.Add(tokenfile.OfSecrets(map[string][]byte{amstore.KeyStore: {1}}))
	f.Fuzz(func(t *testing.T, content []byte) {
		_, _ = amstore.Unpack(content)
		delivery, err := amstore.Unpack(tokenfile.OfSecrets(map[string][]byte{amstore.KeyStore: content, amstore.KeyStore + amstore.PasswordSuffix: password}))
		if err != nil || !bytes.Equal(delivery.Files[0].Content, content) {
			t.Errorf("the store was not delivered as it is: %v", err)
		}
	})
}

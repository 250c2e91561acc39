package imagelab

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"math/big"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"
)

const service, pusher = "lab", "pusher"

type object = map[string]any

// startTokenServer writes its certificate to a file, and returns its URL.
func startTokenServer(t testing.TB, file string) string {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	must(t, err)
	must(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, named := r.BasicAuth()
		if named && password != Password(user) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		claims := object{"iss": service, "aud": service, "sub": user, "exp": time.Now().Add(time.Hour).Unix(), "access": grants(user, r.URL.Query()["scope"])}
		_ = json.NewEncoder(w).Encode(object{"token": sign(key, certificate, claims)}) // the client says so
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func grants(user string, scopes []string) (access []object) {
	for _, scope := range scopes {
		repository, _, _ := strings.Cut(strings.TrimPrefix(scope, "repository:"), ":")
		if owner, _, _ := strings.Cut(repository, "/"); user == pusher || owner == user || owner == "open" || owner == "library" {
			access = append(access, object{"type": "repository", "name": repository, "actions": []string{"pull", "push"}})
		}
	}
	return access
}

func sign(key *ecdsa.PrivateKey, certificate []byte, claims object) string {
	encode := func(part object) string {
		text, _ := json.Marshal(part) // it has only plain values
		return base64.RawURLEncoding.EncodeToString(text)
	}
	signed := encode(object{"typ": "JWT", "alg": "ES256", "x5c": [][]byte{certificate}}) + "." + encode(claims)
	sum := sha256.Sum256([]byte(signed))
	r, s, _ := ecdsa.Sign(rand.Reader, key, sum[:]) // the key is sound
	return signed + "." + base64.RawURLEncoding.EncodeToString(append(r.FillBytes(make([]byte, 32)), s.FillBytes(make([]byte, 32))...))
}

package pki

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// issue signs a certificate itself unless it is given an issuer.
func issue(name string, issuer *tls.Certificate) *tls.Certificate {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: []string{"localhost"}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	der := must(x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey))
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: must(x509.ParseCertificate(der))}
}

func asJKS(identity *tls.Certificate, keyPassword string) []byte {
	store, content := keystore.New(), new(bytes.Buffer)
	entry := keystore.PrivateKeyEntry{
		PrivateKey:       must(x509.MarshalPKCS8PrivateKey(identity.PrivateKey)),
		CertificateChain: []keystore.Certificate{{Type: "X.509", Content: identity.Leaf.Raw}},
	}
	return must(content, errors.Join(store.SetPrivateKeyEntry("key", entry, []byte(keyPassword)), store.Store(content, []byte("secret")))).Bytes()
}

type files map[string][]byte

func (f files) read(_ context.Context, path string) ([]byte, error) {
	if f[path] == nil {
		return nil, os.ErrNotExist
	}
	return f[path], nil
}

// handshake returns what the client learns, and the server's verdict.
func handshake(t *testing.T, server, client *tls.Config) (tls.ConnectionState, error) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	near, far := must(net.Dial("tcp", listener.Addr().String())), must(listener.Accept())
	defer near.Close()
	verdict := make(chan error)
	go func() {
		defer far.Close()
		verdict <- tls.Server(far, server).HandshakeContext(t.Context())
	}()
	client.ServerName = "localhost"
	connection := tls.Client(near, client)
	err := connection.HandshakeContext(t.Context())
	return connection.ConnectionState(), errors.Join(err, <-verdict)
}

func trusting(authority *tls.Certificate) *tls.Config {
	pool := x509.NewCertPool()
	pool.AddCert(authority.Leaf)
	return &tls.Config{RootCAs: pool}
}

var keys = Store{Path: "keys", Password: "secret"}

func TestAChainIsServedInOrder(t *testing.T) {
	root := issue("root", nil)
	middle := issue("middle", root)
	leaf := issue("leaf", middle)
	store := must(pkcs12.Modern2023.Encode(leaf.PrivateKey, leaf.Leaf, []*x509.Certificate{root.Leaf, issue("stranger", nil).Leaf, middle.Leaf}, "secret"))
	state := must(handshake(t, must(Server{KeyStore: keys}.Config(t.Context(), files{"keys": store}.read, nil)), trusting(root)))
	var names []string
	for _, certificate := range state.PeerCertificates {
		names = append(names, certificate.Subject.CommonName)
	}
	if got := strings.Join(names, " "); got != "leaf middle root" {
		t.Errorf("the chain is %s", got)
	}
}

func TestABadStoreIsNamedWithItsFault(t *testing.T) {
	identity := issue("node", nil)
	f := files{"jks": asJKS(identity, "other"), "p12": must(pkcs12.Modern2023.Encode(identity.PrivateKey, identity.Leaf, nil, "secret"))}
	for cause, server := range map[string]Server{
		"key store absent: file does not exist":   {KeyStore: Store{Path: "absent"}},
		"jks: its password is missing or wrong":   {KeyStore: Store{Path: "jks", Password: "guess"}},
		`jks: the password of its key "key"`:      {KeyStore: Store{Path: "jks", Password: "secret"}},
		"p12: it is not JKS, nor PKCS #12":        {KeyStore: Store{Path: "p12", Password: "guess"}},
		"trust store absent: file does not exist": {KeyStore: Store{Path: "jks", Password: "secret"}, KeyPassword: "other", TrustStore: Store{Path: "absent"}},
	} {
		if _, err := server.Config(t.Context(), f.read, nil); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestOnlyTrustedClientsGetIn(t *testing.T) {
	node := issue("node", nil)
	server := must(Server{KeyStore: keys, TrustStore: keys}.Config(t.Context(), files{"keys": asJKS(node, "secret")}.read, nil))
	for shown, want := range map[*tls.Certificate]bool{issue("reducer", node): true, issue("stranger", nil): false, {}: false} {
		client := trusting(node)
		client.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return shown, nil }
		if _, err := handshake(t, server, client); (err == nil) != want {
			t.Errorf("a client that should get in (%t) got: %v", want, err)
		}
	}
}

func TestAReplacedStoreIsTakenUpAndABrokenOneIsNot(t *testing.T) {
	first, second := issue("first", nil), issue("second", nil)
	f, complaints := files{"keys": asJKS(first, "secret")}, 0
	server := must(Server{KeyStore: keys, Reload: time.Nanosecond}.Config(t.Context(), f.read, func(error) { complaints++ }))
	for i, store := range [][]byte{asJKS(second, "secret"), []byte("half written")} {
		f["keys"] = store
		if _, err := handshake(t, server, trusting(second)); err != nil || complaints != i {
			t.Errorf("store %d: %v, after %d complaints", i, err, complaints)
		}
	}
}

func TestThePolicyBoundsWhatIsNegotiated(t *testing.T) {
	node := issue("node", nil)
	for want, policy := range map[string]Policy{
		"TLS 1.3":                         {},
		"TLS 1.2":                         {Protocols: []string{"TLSv1.1", "TLSv1.2"}},
		"ECDSA_WITH_AES_256_GCM_SHA384":   {Exclude: []string{".*_128_.*", ".*CHACHA.*"}},
		"ECDSA_WITH_AES_128_GCM_SHA256":   {Include: []string{"TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"}},
		"nothing is left to negotiate":    {Protocols: []string{"TLSv1.1"}},
		"a list of cipher suites: error ": {Include: []string{"("}},
	} {
		server, err := Server{KeyStore: keys, Policy: policy}.Config(t.Context(), files{"keys": asJKS(node, "secret")}.read, nil)
		var got string
		if err == nil {
			state := must(handshake(t, server, trusting(node)))
			got = tls.VersionName(state.Version) + " " + tls.CipherSuiteName(state.CipherSuite)
		} else {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%+v gives %q, want %q", policy, got, want)
		}
	}
}

package pki

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"bobbin/adapters/internal/amstore"
	"bobbin/domain"
)

var (
	today = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	app   = domain.AppID{Cluster: 1, Seq: 1}
)

// issued returns what a master would get: its certificate, and its two passwords.
func issued(a *Authority, life time.Duration) (*x509.Certificate, []string) {
	delivery := must(amstore.Unpack(must(a.Issue(app, today, life))))
	files := map[string][]byte{}
	for _, file := range delivery.Files {
		files[file.Variable] = file.Content
	}
	identity := must(tls.X509KeyPair(files["PEM_CERTIFICATE_FILE_LOCATION"], files["PEM_KEY_FILE_LOCATION"]))
	return identity.Leaf, []string{delivery.Passwords["KEYSTORE_PASSWORD"], delivery.Passwords["TRUSTSTORE_PASSWORD"]}
}

func TestEachIssueHasItsOwnKeyAndPasswordsAndLeavesNothing(t *testing.T) {
	dir := must(os.OpenRoot(t.TempDir()))
	defer dir.Close()
	authority := must(Open(dir, today))
	before := must(dir.ReadFile(fileName))
	first, firstPasswords := issued(authority, time.Hour)
	second, secondPasswords := issued(authority, time.Hour)

	if bytes.Equal(first.RawSubjectPublicKeyInfo, second.RawSubjectPublicKeyInfo) || first.SerialNumber.Cmp(second.SerialNumber) == 0 {
		t.Error("two certificates share a key or a serial number")
	}
	seen := map[string]bool{}
	for _, password := range append(firstPasswords, secondPasswords...) {
		if len(password) < 16 || seen[password] {
			t.Errorf("the password %q is short, or used twice", password)
		}
		seen[password] = true
	}
	if names := must(fs.Glob(dir.FS(), "*")); len(names) != 1 || !bytes.Equal(must(dir.ReadFile(fileName)), before) {
		t.Errorf("issuing has changed the authority's directory, which has %q", names)
	}
}

func TestNoCertificateOutlastsItsAuthority(t *testing.T) {
	authority := must(New(today))
	if leaf, _ := issued(authority, 20*365*24*time.Hour); !leaf.NotAfter.Equal(authority.identity.Leaf.NotAfter) {
		t.Errorf("it lasts until %v", leaf.NotAfter)
	}
}

func TestOnlyTheAuthoritysOwnSignatureCountsAndOnlyInDate(t *testing.T) {
	authority, namesake := must(New(today)), must(New(today))
	if bytes.Equal(authority.identity.Leaf.RawSubject, namesake.identity.Leaf.RawSubject) {
		t.Error("two authorities have one name")
	}
	namesake.identity.Leaf.RawSubject = authority.identity.Leaf.RawSubject
	genuine, _ := issued(authority, time.Hour)
	forged, _ := issued(namesake, time.Hour)

	verify := func(leaf *x509.Certificate, at time.Duration) error {
		config := authority.ProxyConfig(app, "localhost", func() time.Time { return today.Add(at) })
		return config.VerifyConnection(tls.ConnectionState{PeerCertificates: []*x509.Certificate{leaf}})
	}
	if err := verify(genuine, time.Hour); err != nil {
		t.Error(err)
	}
	for phrase, err := range map[string]error{
		"foreign authority": verify(forged, 0), "expired at": verify(genuine, time.Hour+time.Second), "not yet valid": verify(genuine, -time.Hour),
	} {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("want %q, got %v", phrase, err)
		}
	}
}

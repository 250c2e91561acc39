package web

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"bobbin/adapters/kerberos"
)

// realm is one of MIT's KDCs, to which alice has logged in, and a certificate for its web servers.
type realm struct {
	t        *testing.T
	dir      string
	secure   *tls.Config
	acceptor *kerberos.Acceptor
}

const realmProfile = `[libdefaults]
default_realm = WEB.TEST
udp_preference_limit = 1
dns_lookup_kdc = false
dns_lookup_realm = false
dns_canonicalize_hostname = false
rdns = false

[kdcdefaults]
kdc_listen = ADDRESS
kdc_tcp_listen = ADDRESS

[realms]
WEB.TEST = {
	kdc = ADDRESS
	database_name = DIR/principals
	key_stash_file = DIR/stash
}
`

func startRealm(t *testing.T) *realm {
	t.Helper()
	r := &realm{t: t, dir: t.TempDir()}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	profile, keytab := filepath.Join(r.dir, "krb5.conf"), filepath.Join(r.dir, "keytab")
	must(t, os.WriteFile(profile, []byte(strings.NewReplacer("ADDRESS", free.Addr().String(), "DIR", r.dir).Replace(realmProfile)), 0o600))
	r.run("kdb5_util", "create", "-s", "-P", "of no value")
	for _, name := range []string{"alice", "HTTP/127.0.0.1"} {
		r.run("kadmin.local", "-p", "test", "addprinc", "-nokey", name)
		r.run("kadmin.local", "-p", "test", "ktadd", "-k", keytab, name)
	}
	kdc := r.tool("krb5kdc", "-n")
	must(t, kdc.Start())
	t.Cleanup(func() { _ = kdc.Wait() }) // it is killed with the test's context
	for began, ticks := time.Now(), time.Tick(20*time.Millisecond); ; <-ticks {
		output, err := r.tool("kinit", "-k", "-t", keytab, "alice").CombinedOutput()
		if err == nil {
			break
		} else if time.Since(began) > browserPatience {
			t.Fatalf("kinit: %v: %s", err, output)
		}
	}
	options := kerberos.Options{Principal: "HTTP/127.0.0.1", Keytab: keytab}
	options.Profile, err = kerberos.LoadProfile(profile)
	must(t, err)
	r.acceptor, err = kerberos.NewAcceptor(options, func(_ context.Context, path string) ([]byte, error) { return os.ReadFile(path) })
	must(t, err)
	certified := httptest.NewTLSServer(nil)
	certified.Close()
	r.secure = &tls.Config{Certificates: certified.TLS.Certificates}
	return r
}

func (r *realm) env() []string {
	profile := filepath.Join(r.dir, "krb5.conf")
	return []string{"KRB5_CONFIG=" + profile, "KRB5_KDC_PROFILE=" + profile, "KRB5CCNAME=FILE:" + filepath.Join(r.dir, "tickets")}
}

func (r *realm) tool(name string, args ...string) *exec.Cmd {
	if inSbin, err := exec.LookPath("/usr/sbin/" + name); err == nil {
		name = inSbin
	} else if _, err := exec.LookPath(name); err != nil {
		r.t.Skip("needs MIT Kerberos; run .ci/task setup")
	}
	command := exec.CommandContext(r.t.Context(), name, args...)
	command.Env = append(os.Environ(), r.env()...)
	return command
}

func (r *realm) run(name string, args ...string) {
	r.t.Helper()
	if output, err := r.tool(name, args...).CombinedOutput(); err != nil {
		r.t.Fatalf("%s %s: %v: %s", name, args, err, output)
	}
}

// browserOptions have Chromium trust this one certificate, and show its ticket to this one host.
func (r *realm) browserOptions() []chromedp.ExecAllocatorOption {
	key := sha256.Sum256(r.secure.Certificates[0].Leaf.RawSubjectPublicKeyInfo)
	return []chromedp.ExecAllocatorOption{
		chromedp.Env(r.env()...), chromedp.Flag("auth-server-allowlist", "127.0.0.1"), chromedp.Flag("disable-auth-negotiate-cname-lookup", true),
		chromedp.Flag("ignore-certificate-errors-spki-list", base64.StdEncoding.EncodeToString(key[:])),
	}
}

func (r *realm) guard(o *Options, s *Sources) {
	o.Authentication.NeedProof = true
	s.Negotiator = func(ctx context.Context, authorization string) (Proof, error) {
		caller, err := r.acceptor.Accept(ctx, authorization)
		return Proof(caller), err
	}
}

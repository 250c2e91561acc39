package profile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// load writes the files, with DIR for their directory, and reads krb5.conf after one that is missing.
func load(t *testing.T, files map[string]string) (Profile, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(strings.ReplaceAll(text, "DIR", dir)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(dir + "/absent:" + dir + "/krb5.conf")
}

func TestWhatDistributionsWriteIsRead(t *testing.T) {
	got, err := load(t, map[string]string{
		"krb5.conf": `includedir DIR/krb5.conf.d/
[logging]
    default = FILE:/var/log/krb5libs.log
[libdefaults]
    ; a comment
    dns_canonicalize_hostname = fallback
    qualify_shortname = ""
    default_ccache_name = KEYRING:persistent:%{uid}
    spake_preauth_groups = edwards25519
    dns_lookup_kdc = false # ours are listed
    ticket_lifetime = 1d 10h
    clockskew = 120
    default_realm = A.TEST
    default_realm = LOSES.TEST
    permitted_enctypes = rc4-hmac
    A.TEST = {
        clockskew = 1
    }
[realms]
  A.TEST = {
    kdc = one.a.test
    kdc = [::1]:750
    auth_to_local_names = {
      kdc = nobody
    }
  }*
  B.TEST =
  {
	kdc = tcp/two.b.test:88
  }
include DIR/more
`,
		"more":                        "[domain_realm]\r\n.b.test = B.TEST\r\nc.test = C.TEST\r\nOdd.b.test = A.TEST\r\n",
		"krb5.conf.d/crypto-policies": "[libdefaults]\npermitted_enctypes = aes256-cts-hmac-sha384-192, camellia256-cts-cmac DEFAULT -aes128-cts",
		"krb5.conf.d/realm.conf":      "[realms]\nA.TEST = {\nkdc = zero.a.test\n}",
		"krb5.conf.d/old.rpmsave":     "[broken",
		"krb5.conf.d/.hidden.conf":    "[libdefaults]\nclockskew = 9",
	})
	if err != nil {
		t.Fatal(err)
	}
	want := Profile{
		DefaultRealm: "A.TEST", ClockSkew: 2 * time.Minute, TicketLife: 34 * time.Hour, Ciphers: []int32{20, 18, 19}, LoginCiphers: []int32{20, 18, 19},
		KDCs:    map[string][]string{"A.TEST": {"zero.a.test", "one.a.test", "[::1]:750"}, "B.TEST": {"tcp/two.b.test:88"}},
		Domains: map[string]string{".b.test": "B.TEST", "c.test": "C.TEST", "odd.b.test": "A.TEST"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for host, realm := range map[string]string{
		"x.y.B.test": "B.TEST", "b.test": "A.TEST", "odd.b.test": "A.TEST", "c.test": "C.TEST", "x.c.test": "C.TEST", "": "A.TEST", "x.": "A.TEST",
	} {
		if found := got.RealmOf(host); found != realm {
			t.Errorf("%q is in %s, want %s", host, found, realm)
		}
	}
}

func TestMistakesHaveTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"[libdefaults]\n\nrdns":                        "krb5.conf:3: want NAME = VALUE",
		"[libdefaults]\nclockskew = soon":              "krb5.conf:2: clockskew: want a time",
		"[libdefaults]\ndns_lookup_kdc = maybe":        "want true or false",
		"[libdefaults]\npermitted_enctypes = rc4-hmac": "no AES type",
		"[realms]\nA = {\nkdc = a":                     "never closed",
		"[realms]\n}":                                  "closes nothing",
		"include DIR/krb5.conf":                        "in a loop",
		"include DIR/gone":                             "krb5.conf:1: open",
		"module /lib/profile.so:x":                     "from a module",
	} {
		if _, err := load(t, map[string]string{"krb5.conf": text}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := load(t, nil); err == nil || !strings.Contains(err.Error(), "no such file") {
		t.Errorf("without a file: got %v", err)
	}
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"300": 5 * time.Minute, "24h": 24 * time.Hour, "10h 30m 5s": 630*time.Minute + 5*time.Second,
		"10:30": 630 * time.Minute, "1-00:00:09": 24*time.Hour + 9*time.Second,
	} {
		if got, err := parseDuration(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestACarriageReturnEndsALine(t *testing.T) {
	if got, err := load(t, map[string]string{"krb5.conf": "# why\r[libdefaults]\rdefault_realm = A.TEST\r"}); got.DefaultRealm != "A.TEST" || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

package kerberos

import (
	"os"
	"path/filepath"
	"testing"

	"bobbin/adapters/kerberos"
	"bobbin/scenarios/internal/lab"
)

func appendTo(t *testing.T, file, text string) {
	t.Helper()
	content, err := os.ReadFile(file)
	must(t, err)
	must(t, os.WriteFile(file, append(content, text...), 0o644))
}

// alsoReading gives an identity some more lines of krb5.conf.
func alsoReading(t *testing.T, l *lab.Lab, lines string) func(*kerberos.Options) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "more.conf")
	must(t, os.WriteFile(file, []byte(lines), 0o644))
	profile, err := kerberos.LoadProfile(file + ":" + l.Krb5Conf())
	must(t, err)
	return func(options *kerberos.Options) { options.Profile = profile }
}

// The KDC seals a ticket with the service's best key, which is of aes256.
func (r realm) narrowsOnlyTheLogin(t *testing.T) {
	narrow := alsoReading(t, r.Lab, "[libdefaults]\ndefault_tkt_enctypes = aes128-cts\n")
	alice := identityOf(t, r.Lab, "alice")
	narrow(&alice)
	wantVisit(t, kerberos.NewLogin(alice, readFile), r.acceptor(t, narrow), "alice")
}

// The last KDC is told to issue tickets whose path it does not vouch for, as Active Directory's does.
func (r realm) checksThePath(t *testing.T) {
	const middleRealm, lastRealm = "MIDDLE.EXAMPLE", "LAST.TEST"
	const path = "\n[capaths]\n" + lab.Realm + " = {\n" + lastRealm + " = " + middleRealm + "\n}\n"
	middle, last := lab.ForTest(t, lab.Options{Kerberos: true, Realm: middleRealm}), lab.ForTest(t, lab.Options{Kerberos: true, Realm: lastRealm})
	const first, second = "addprinc -pw shared krbtgt/" + middleRealm + "@" + lab.Realm, "addprinc -pw shared krbtgt/" + lastRealm + "@" + middleRealm
	must(t, r.Kadmin(first))
	must(t, middle.Kadmin(first, second))
	must(t, last.Kadmin(second))
	for l, more := range map[*lab.Lab]string{r.Lab: path, last: "\n[realms]\n" + lastRealm + " = {\nreject_bad_transit = false\n}\n"} {
		must(t, l.Stop(lab.KDC))
		appendTo(t, l.Krb5Conf(), more)
		must(t, l.Start(lab.KDC))
	}

	alice, web := identityOf(t, r.Lab, "alice"), identityOf(t, last, "HTTP")
	alice.Profile.KDCs[middleRealm] = identityOf(t, middle, "HTTP").Profile.KDCs[middleRealm]
	alice.Profile.KDCs[lastRealm], alice.Profile.Domains["localhost"] = web.Profile.KDCs[lastRealm], lastRealm
	login := kerberos.NewLogin(alice, readFile)
	web.Principal, web.Rules = "HTTP/localhost", "RULE:[1:$1]"
	acceptor, err := kerberos.NewAcceptor(web, readFile)
	must(t, err)
	_, err = visit(t, login, acceptor)
	wantError(t, err, `came through the realm "`+middleRealm+`"`)

	alsoReading(t, last, path)(&web)
	acceptor, err = kerberos.NewAcceptor(web, readFile)
	must(t, err)
	wantVisit(t, login, acceptor, "alice")
}

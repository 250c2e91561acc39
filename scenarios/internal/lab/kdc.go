package lab

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/keytab"
)

// Realm is a Kerberized lab's.
const Realm = "LAB.TEST"

// NodeService names the node's principal, which auth_to_local maps to [NodeUser]. The ResourceManager's is yarn.
const NodeService = "nm"

const kdcKey = "lab.kdc.address"

// The users have no account on the host.
var (
	realmUsers    = []string{"alice", "bob"}
	realmServices = []string{"hdfs", "yarn", NodeService, "HTTP", "zookeeper"}
)

// Principal returns the full name of one of the realm's users or services.
func Principal(name string) string {
	if slices.Contains(realmServices, name) {
		return name + "/localhost@" + Realm
	}
	return name + "@" + Realm
}

// Keytab returns the file with the keys of a user or service, which only the lab's owner can read.
func (l *Lab) Keytab(name string) string { return l.path("keys", name+".keytab") }

// Krb5Conf returns the realm's krb5.conf.
func (l *Lab) Krb5Conf() string { return l.confPath("krb5.conf") }

// Kadmin runs kadmin's commands, such as "modprinc -maxlife 10s NAME", on the KDC's database.
func (l *Lab) Kadmin(commands ...string) error {
	cmd := l.kerberosTool(context.Background(), "kadmin.local", "-p", "lab")
	cmd.Stdin = strings.NewReader(strings.Join(commands, "\n") + "\n")
	var complaints strings.Builder
	cmd.Stderr = &complaints
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("kadmin.local: %w: %s", err, &complaints)
	}
	for line := range strings.Lines(complaints.String()) { // its exit status tells of no command's failure
		if !strings.HasPrefix(line, "No policy specified") {
			return fmt.Errorf("kadmin.local: %s", line)
		}
	}
	return nil
}

func (l *Lab) kerberosTool(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, findKerberosTool(name), args...)
	cmd.Env = append(l.Env(), "KRB5_KDC_PROFILE="+l.path("keys", "kdc.conf"))
	return cmd
}

func findKerberosTool(name string) string {
	if inSbin := "/usr/sbin/" + name; exists(inSbin) {
		return inSbin
	}
	return name
}

func (l *Lab) writeRealm() error {
	fill := strings.NewReplacer("REALM", l.realm, "ADDRESS", "127.0.0.1:"+portOf(l.Setting(kdcKey)), "KEYS", l.path("keys")).Replace
	if err := os.MkdirAll(l.path("keys"), 0o700); err != nil {
		return err
	}
	if err := writeReadableFile(l.Krb5Conf(), []byte(fill(clientProfile))); err != nil {
		return err
	}
	return os.WriteFile(l.path("keys", "kdc.conf"), []byte(fill(kdcProfile)), 0o600)
}

const clientProfile = `[libdefaults]
default_realm = REALM
udp_preference_limit = 1
dns_lookup_kdc = false
dns_lookup_realm = false
dns_canonicalize_hostname = false
rdns = false

[realms]
REALM = {
	kdc = ADDRESS
}
`

const kdcProfile = `[kdcdefaults]
kdc_listen = ADDRESS
kdc_tcp_listen = ADDRESS

[realms]
REALM = {
	database_name = KEYS/principals
	key_stash_file = KEYS/stash
	default_principal_flags = +preauth
	supported_enctypes = aes256-cts-hmac-sha1-96:normal aes128-cts-hmac-sha1-96:normal
}

[logging]
kdc = STDERR
`

func (l *Lab) createRealm(ctx context.Context) error {
	if exists(l.path("keys", "principals")) {
		return nil
	}
	if err := runToEnd(l.kerberosTool(ctx, "kdb5_util", "create", "-s", "-P", storePassword)); err != nil {
		return err
	}
	var commands []string
	for _, name := range slices.Concat(realmServices, realmUsers) {
		principal := strings.TrimSuffix(Principal(name), "@"+Realm)
		commands = append(commands, "addprinc -nokey "+principal, "ktadd -k "+l.Keytab(name)+" "+principal)
	}
	if l.ticketLife > 0 {
		commands = append(commands, fmt.Sprintf("modprinc -maxlife %ds %s", int(l.ticketLife.Seconds()), Principal(NodeService)))
	}
	return l.Kadmin(commands...)
}

// ticketCache logs a user or service in, once, for Java's and MIT's clients.
func (l *Lab) ticketCache(ctx context.Context, name string) (string, error) {
	l.logins.Lock()
	defer l.logins.Unlock()
	cache := l.path("keys", name+".tickets")
	if l.loggedIn[name] {
		return cache, nil
	}
	err := runToEnd(l.kerberosTool(ctx, "kinit", "-k", "-t", l.Keytab(name), "-c", cache, Principal(name)))
	l.loggedIn[name] = err == nil
	return cache, err
}

// goLogin is for the lab's own calls, which thus depend on none of Bobbin's Kerberos code.
func (l *Lab) goLogin(name string) (*client.Client, error) {
	l.logins.Lock()
	defer l.logins.Unlock()
	if login := l.goLogins[name]; login != nil {
		return login, nil
	}
	profile, err := config.Load(l.Krb5Conf())
	if err != nil {
		return nil, err
	}
	keys, err := keytab.Load(l.Keytab(name))
	if err != nil {
		return nil, fmt.Errorf("%s has no usable keytab", name)
	}
	login := client.NewWithKeytab(strings.TrimSuffix(Principal(name), "@"+Realm), Realm, keys, profile, client.DisablePAFXFAST(true))
	if err := login.Login(); err != nil {
		return nil, err
	}
	l.goLogins[name] = login
	return login, nil
}

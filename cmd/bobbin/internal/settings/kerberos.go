package settings

import (
	"cmp"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"bobbin/adapters/kerberos"
	"bobbin/adapters/linux"
	"bobbin/adapters/siteconf"
)

const (
	authenticationKey = "hadoop.security.authentication"
	profileKey        = "bobbin.kerberos.krb5-conf"
	rulesKey          = "hadoop.security.auth_to_local"
)

// securityKeys say what a client demands of its connections.
var securityKeys = []string{authenticationKey, "hadoop.rpc.protection", "ipc.client.fallback-to-simple-auth-allowed"}

func (r *reader) kerberized() bool { return strings.EqualFold(r.String(authenticationKey), "kerberos") }

// security returns the settings of a client, with those of the principals that its servers may have.
func (r *reader) security(serverKeys ...string) map[string]string {
	values := map[string]string{}
	if !r.kerberized() {
		return values
	}
	for _, key := range securityKeys {
		values[key] = r.String(key)
	}
	for _, key := range serverKeys {
		values[key], values[key+".pattern"] = r.String(key), r.String(key+".pattern")
		if err := kerberos.ServerIn(values, key).Check(); err != nil {
			r.Reject(key, err.Error())
		}
	}
	return values
}

// readLogin needs the accounts, and comes before all that asks who the node is to Hadoop.
func (r *reader) readLogin() {
	if !r.kerberized() {
		if !strings.EqualFold(r.String(authenticationKey), "simple") {
			r.Reject(authenticationKey, "must be simple or kerberos")
		}
		return
	}
	r.Bool("ipc.client.fallback-to-simple-auth-allowed")
	r.levels("dfs.data.transfer.protection")
	for _, key := range []string{"hadoop.security.saslproperties.resolver.class", "dfs.data.transfer.saslproperties.resolver.class"} {
		if class := r.String(key); class != "" && class != "org.apache.hadoop.security.SaslPropertiesResolver" {
			r.Reject(key, "is not supported: Bobbin loads no Java class, and might protect less than it asks")
		}
	}
	options := r.kerberosIdentity(nm+"principal", nm+"keytab")
	r.node.Host.Kerberos = options
	if options == nil {
		return
	}
	var err error
	if r.node.Host.KerberosUser, err = options.ShortName(); err != nil {
		r.Reject(nm+"principal", err.Error())
	}
}

func (r *reader) profile() (kerberos.Profile, error) {
	return kerberos.LoadProfile(cmp.Or(r.String(profileKey), os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"))
}

// kerberosIdentity reads a principal and its keytab, which the warden may then read. It returns nil after a complaint.
func (r *reader) kerberosIdentity(principalKey, keytabKey string) *kerberos.Options {
	principal := r.String(principalKey)
	if principal == "" {
		r.Reject(principalKey, "Kerberos needs one, such as SERVICE/_HOST@EXAMPLE.COM")
		return nil
	}
	profile, err := r.profile()
	if err != nil {
		r.Reject(profileKey, err.Error())
		return nil
	}
	options := &kerberos.Options{Profile: profile, Rules: r.String(rulesKey), Mechanism: r.String(rulesKey + ".mechanism")}
	if _, err := kerberos.ParseRules(options.Rules, options.Mechanism, profile.DefaultRealm); err != nil {
		r.Reject(rulesKey, err.Error())
		return nil
	}
	options.Keytab = r.secretFile(r.localPath(keytabKey, r.String(keytabKey)))
	r.checkHidden(keytabKey, options.Keytab)
	options.Principal = r.withOwnHost(principal, *options)
	return options
}

// withOwnHost puts the node's name for _HOST if the keytab has keys for that, and else the host's own, as Hadoop does.
func (r *reader) withOwnHost(principal string, options kerberos.Options) string {
	if !strings.Contains(principal, "/_HOST") {
		return principal
	}
	if host, _ := r.address(nm+"address", 0); net.ParseIP(host) == nil {
		options.Principal = kerberos.WithHost(principal, host)
		if keytab, err := readRegular(options.Keytab); err == nil && options.HasKeyIn(keytab) {
			return options.Principal
		}
	}
	return kerberos.WithHost(principal, canonicalName())
}

func readRegular(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, fs.ErrInvalid)
	}
	return siteconf.ReadText(path)
}

// checkHidden refuses a keytab that a container could read, and with it act as the node.
func (r *reader) checkHidden(key, keytab string) {
	host := &r.node.Host
	tenants := slices.Clone(host.Pool)
	switch {
	case !r.root:
		r.notice("containers run as this user, so any job can read " + keytab)
		return
	case host.LocalUser != nil:
		tenants = append(tenants, *host.LocalUser)
	case host.AsSubmitter:
		tenants = append(tenants, linux.Account{UID: highestUID, GID: highestUID}) // anyone
	case len(tenants) == 0:
		tenants = append(tenants, host.Node)
	}
	resolved, err := filepath.EvalSymlinks(keytab)
	if err != nil {
		r.Reject(key, err.Error())
	} else if i := slices.IndexFunc(tenants, func(tenant linux.Account) bool { return canRead(tenant, resolved) }); i >= 0 {
		r.Reject(key, fmt.Sprintf("containers could read it, as uid %d; give it to root, with mode 400", tenants[i].UID))
	}
}

func canRead(account linux.Account, path string) bool {
	const read, search = 4, 1
	for need := fs.FileMode(read); ; need, path = search, filepath.Dir(path) {
		info, err := os.Stat(path)
		if err != nil {
			return false
		}
		owner, mode := info.Sys().(*syscall.Stat_t), info.Mode()
		if owner.Gid == account.GID {
			mode >>= 3
		}
		if owner.Uid != account.UID && mode&need == 0 { // an owner can change the mode
			return false
		}
		if path == "/" {
			return true
		}
	}
}

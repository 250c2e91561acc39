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
		if class := r.Aside().String(key); class != "" && class != "org.apache.hadoop.security.SaslPropertiesResolver" {
			r.RejectWith(key, "is not supported: Bobbin loads no Java class, and might protect less than it asks",
				"Remove it from this worker's files, and put the strictest level that it gives in hadoop.rpc.protection and dfs.data.transfer.protection.")
		}
	}
	options := r.kerberosIdentity(nm+"principal", nm+"keytab")
	r.node.Host.Kerberos = options
	if options == nil {
		return
	}
	var err error
	if r.node.Host.KerberosUser, err = options.ShortName(); err != nil {
		r.RejectWith(nm+"principal", err.Error(), "Correct the principal, or add a rule for it to "+rulesKey+".")
	}
}

func (r *reader) profile() (kerberos.Profile, error) {
	inherited := r.Inheritance()
	return kerberos.LoadProfile(cmp.Or(r.String(profileKey), inherited.Properties["java.security.krb5.conf"], inherited.Variables["KRB5_CONFIG"], "/etc/krb5.conf"))
}

// rejectProfile blames the key only if that named the file.
func (r *reader) rejectProfile(cause error) {
	const remedy = "Install the realm's krb5.conf there, or mend it, or name another in " + profileKey + "."
	if r.String(profileKey) != "" {
		r.RejectWith(profileKey, cause.Error(), remedy)
		return
	}
	r.fail(&FileError{Key: profileKey, Text: "Kerberos needs a krb5.conf: " + cause.Error(), Remedy: remedy})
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
		r.rejectProfile(err)
		return nil
	}
	options := &kerberos.Options{Profile: profile, Rules: r.String(rulesKey), Mechanism: r.String(rulesKey + ".mechanism")}
	if _, err := kerberos.ParseRules(options.Rules, options.Mechanism, profile.DefaultRealm); err != nil {
		r.RejectWith(rulesKey, err.Error(), "Write that rule as Hadoop takes it, and without lookaround or a back-reference, in "+rulesKey+".")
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
	return kerberos.WithHost(principal, canonicalName(""))
}

func readRegular(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, fs.ErrInvalid)
	}
	return siteconf.ReadText(path)
}

// checkHidden refuses a keytab that a container could read, and with it act as the node.
func (r *reader) checkHidden(key, keytab string) {
	if !r.root {
		r.advise("containers run as this user, so any job can read "+keytab, "Start Bobbin as root.")
		return
	}
	tenants := r.node.tenants()
	resolved, err := filepath.EvalSymlinks(keytab)
	if err != nil {
		r.RejectWith(key, "cannot read it: "+err.Error(), "Put the file there, or name the right one in "+key+".")
	} else if i := slices.IndexFunc(tenants, func(tenant linux.Account) bool { return canRead(tenant, resolved) }); i >= 0 {
		r.RejectWith(key, fmt.Sprintf("containers could read it, as uid %d", tenants[i].UID), "Give "+resolved+" to root, with mode 400.")
	}
}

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
	"bobbin/adapters/settings/keys"
	"bobbin/adapters/siteconf"
)

func (r *reader) kerberized() bool { return strings.EqualFold(keys.Authentication.In(r), "kerberos") }

// security returns what a client demands of its connections, and of its server's principal.
func (r *reader) security(principal, pattern keys.Setting[string]) map[string]string {
	values := map[string]string{}
	if !r.kerberized() {
		return values
	}
	for _, key := range []*keys.Declaration{
		keys.Authentication.Declaration, keys.RPCProtection.Declaration, keys.FallBackToSimple.Declaration, principal.Declaration, pattern.Declaration,
	} {
		values[key.Name] = key.Text(r)
	}
	if err := kerberos.ServerIn(values, principal.Name).Check(); err != nil {
		r.Reject(principal.Name, err.Error())
	}
	return values
}

// readLogin needs the accounts, and comes before all that asks who the node is to Hadoop.
func (r *reader) readLogin() {
	if !r.kerberized() {
		if !strings.EqualFold(keys.Authentication.In(r), "simple") {
			r.Reject(keys.Authentication.Name, "must be simple or kerberos")
		}
		return
	}
	keys.FallBackToSimple.In(r)
	r.levels(keys.TransferProtection)
	for _, key := range []keys.Setting[string]{keys.RPCResolver, keys.TransferResolver} {
		if class := key.In(r.Aside()); class != "" && class != "org.apache.hadoop.security.SaslPropertiesResolver" {
			r.RejectWith(key.Name, "is not supported: Bobbin loads no Java class, and might protect less than it asks",
				"Remove it from this worker's files, and put the strictest level that it gives in hadoop.rpc.protection and dfs.data.transfer.protection.")
		}
	}
	options := r.kerberosIdentity(keys.Principal, keys.Keytab)
	r.node.Host.Kerberos = options
	if options == nil {
		return
	}
	var err error
	if r.node.Host.KerberosUser, err = options.ShortName(); err != nil {
		r.RejectWith(keys.Principal.Name, err.Error(), "Correct the principal, or add a rule for it to "+keys.NameRules.Name+".")
	}
}

func (r *reader) profile() (kerberos.Profile, error) {
	return kerberos.LoadProfile(r.profilePath())
}

func (r *reader) profilePath() string {
	inherited := r.Inheritance()
	return cmp.Or(keys.Krb5Conf.In(r), inherited.Properties["java.security.krb5.conf"], inherited.Variables["KRB5_CONFIG"], "/etc/krb5.conf")
}

// rejectProfile blames the key only if that named the file.
func (r *reader) rejectProfile(cause error) {
	remedy := "Install the realm's krb5.conf there, or mend it, or name another in " + keys.Krb5Conf.Name + "."
	if keys.Krb5Conf.IsSet(r) {
		r.RejectWith(keys.Krb5Conf.Name, cause.Error(), remedy)
		return
	}
	r.fail(&FileError{Key: keys.Krb5Conf.Name, Text: "Kerberos needs a krb5.conf: " + cause.Error(), Remedy: remedy})
}

// kerberosIdentity reads a principal and its keytab, which the warden may then read. It returns nil after a complaint.
func (r *reader) kerberosIdentity(principalKey, keytabKey keys.Setting[string]) *kerberos.Options {
	principal := principalKey.In(r)
	if principal == "" {
		r.Reject(principalKey.Name, "Kerberos needs one, such as SERVICE/_HOST@EXAMPLE.COM")
		return nil
	}
	profile, err := r.profile()
	if err != nil {
		r.rejectProfile(err)
		return nil
	}
	options := &kerberos.Options{Profile: profile, Rules: keys.NameRules.In(r), Mechanism: keys.NameMechanism.In(r)}
	if _, err := kerberos.ParseRules(options.Rules, options.Mechanism, profile.DefaultRealm); err != nil {
		r.RejectWith(keys.NameRules.Name, err.Error(), "Write that rule as Hadoop takes it, and without lookaround or a back-reference, in "+keys.NameRules.Name+".")
		return nil
	}
	options.Keytab = r.secretFile(r.localPath(keytabKey.Name, keytabKey.In(r)))
	r.checkHidden(keytabKey.Name, options.Keytab)
	options.Principal = r.withOwnHost(principal, *options)
	return options
}

// withOwnHost puts the node's name for _HOST if the keytab has keys for that, and else the host's own, as Hadoop does.
func (r *reader) withOwnHost(principal string, options kerberos.Options) string {
	if !strings.Contains(principal, "/_HOST") {
		return principal
	}
	if host := keys.NodeAddress.In(r).Host; net.ParseIP(host) == nil {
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

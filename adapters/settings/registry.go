package settings

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"bobbin/adapters/kerberos"
	"bobbin/adapters/settings/internal/jaas"
	"bobbin/adapters/settings/keys"
	"bobbin/adapters/siteconf"
	"bobbin/adapters/yarn"
	"bobbin/adapters/zookeeper"
	"bobbin/domain/registry"
)

// Registry says how to reach the service registry, and the ResourceManager that it is kept in step with.
type Registry struct {
	ZooKeeper  zookeeper.Options
	Rules      registry.Rules
	Roster     yarn.RosterOptions
	NodeExpiry time.Duration
	// SASL says whether to log in to ZooKeeper by Kerberos.
	SASL bool
	// Identity is a command's, if it needs one. Without a principal, its Keytab is a ticket cache.
	Identity *kerberos.Options
}

// ForRegistry returns the settings of "bobbin registry". Only a command that asks the ResourceManager needs its settings.
func ForRegistry(config *siteconf.Config, asksManager bool) (Registry, error) {
	r := &reader{Config: config}
	s := r.registry()
	switch key := keys.RegistryAuth; strings.ToLower(key.In(r)) {
	case "":
		s.SASL = s.Rules.Secure && keys.RegistryKeytab.In(r)+keys.JAASFile.In(r) != ""
	case "anonymous", "simple":
	case "kerberos":
		s.SASL = s.Rules.Secure
	case "digest":
		id, password := keys.DigestID.In(r), strings.TrimSpace(r.password(r.Config, keys.DigestPassword))
		if _, err := registry.Digest(id, password); err != nil {
			r.Reject(key.Name, "needs its .id and .password: "+err.Error())
		} else if s.Rules.Secure {
			s.ZooKeeper.DigestID, s.ZooKeeper.DigestPassword = id, password
		}
	default:
		r.Reject(key.Name, "must be kerberos, digest or anonymous")
	}
	if asksManager {
		s.Roster = r.roster(cmp.Or(os.Getenv("HADOOP_USER_NAME"), "yarn"))
	}
	if s.SASL || asksManager && r.kerberized() {
		s.Identity = r.commandIdentity()
	}
	return s, errors.Join(r.Err(), errors.Join(r.faults...))
}

// keeper returns nil unless the node takes part in keeping the registry. It needs the node's login.
func (r *reader) keeper() *Registry {
	if !keys.KeepRegistry.In(r) {
		return nil
	}
	// The switch is also that of Hadoop 2's ResourceManager, so a site may have it on and expect nothing of its nodes.
	const notKeeping = "this node takes no part in keeping the registry, since "
	s := r.registry()
	s.Roster, s.SASL = r.roster(r.node.Host.Node.Name), s.Rules.Secure
	switch login := r.node.Host.Kerberos; {
	case !s.Rules.Secure:
		r.notice(InsecureRegistry)
	case !r.kerberized():
		r.advise(notKeeping+"it is secure, and the node has no login for ZooKeeper", "Set "+keys.Authentication.Name+" to kerberos, or "+keys.SecureRegistry.Name+" to false.")
		return nil
	case login != nil && !slices.Contains(s.Rules.System, s.Rules.AccountOf(login.Principal)):
		r.advise(notKeeping+"it is no system account", fmt.Sprintf("Add %s to %s.", s.Rules.AccountOf(login.Principal), keys.SystemAccounts.Name))
		return nil
	}
	return &s
}

// InsecureRegistry is said by whatever writes to one.
var InsecureRegistry = "the registry is insecure, so anyone can write any record and none can be trusted; see " + keys.SecureRegistry.Name

func (r *reader) registry() Registry {
	root, err := registry.ParsePath("/" + strings.TrimPrefix(keys.RegistryRoot.In(r), "/"))
	if err != nil {
		r.Reject(keys.RegistryRoot.Name, err.Error())
	}
	millis := func(key keys.Setting[int64]) time.Duration { return time.Duration(key.In(r)) * time.Millisecond }
	s := Registry{NodeExpiry: keys.NodeExpiry.In(r), ZooKeeper: zookeeper.Options{
		Root: root, Retries: int(keys.RegistryRetries.In(r)), ServerPrincipal: keys.ZooKeeperPrincipal.In(r),
		SessionTimeout: millis(keys.SessionMillis), ConnectTimeout: millis(keys.ConnectMillis),
		RetryPause: millis(keys.RetryMillis), RetryCeiling: millis(keys.RetryCeilingMillis),
	}}
	r.readQuorum(&s.ZooKeeper)
	if s.Rules.Secure = keys.SecureRegistry.In(r); s.Rules.Secure {
		r.readAccounts(&s.Rules)
	}
	return s
}

// readQuorum takes a ZooKeeper connection string, whose path comes before the root.
func (r *reader) readQuorum(options *zookeeper.Options) {
	const defaultPort = "2181"
	servers, chroot, _ := strings.Cut(keys.Quorum.In(r), "/")
	for server := range strings.SplitSeq(servers, ",") {
		if server = strings.TrimSpace(server); server == "" {
			continue
		} else if !strings.Contains(server, ":") || strings.HasSuffix(server, "]") {
			server += ":" + defaultPort
		}
		host, port, err := net.SplitHostPort(server)
		if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil || host == "" || strings.ContainsAny(host, " ${") {
			r.Reject(keys.Quorum.Name, "must list HOST:PORT, with commas between")
		}
		options.Servers = append(options.Servers, server)
	}
	var err error
	if chroot = strings.Trim(chroot, "/"); chroot != "" {
		options.Root, err = registry.ParsePath("/" + chroot + string(options.Root))
	}
	if err != nil || len(options.Servers) == 0 {
		r.Reject(keys.Quorum.Name, "must list HOST:PORT, and may end in a path")
	}
}

func (r *reader) readAccounts(rules *registry.Rules) {
	if rules.Realm = keys.RegistryRealm.In(r); rules.Realm == "" {
		profile, _ := r.profile() // without one, a name that needs a realm is refused below
		rules.Realm = profile.DefaultRealm
	}
	system := keys.SystemAccounts
	if !system.IsSet(r) && keys.SystemACLs.IsSet(r) {
		system = keys.SystemACLs
	}
	var err error
	rules.System, err = registry.ParseAccounts(system.In(r), rules.Realm)
	if err != nil {
		r.Reject(system.Name, err.Error())
	} else if len(rules.System) == 0 || slices.ContainsFunc(rules.System, func(a registry.Account) bool { return a.Scheme == registry.SchemeDigest }) {
		r.Reject(system.Name, "needs an account, and can have no digest: a system service has a keytab")
	}
	if rules.Guests, err = registry.ParseAccounts(keys.GuestAccounts.In(r), rules.Realm); err != nil {
		r.Reject(keys.GuestAccounts.Name, err.Error())
	}
}

func (r *reader) roster(user string) yarn.RosterOptions {
	return yarn.RosterOptions{Addresses: r.managersAt(keys.ClientAddress), User: user, Security: r.security(keys.ManagerPrincipal, keys.ManagerPattern)}
}

// commandIdentity takes a keytab, or else a JAAS context, or else the caller's ticket cache.
func (r *reader) commandIdentity() *kerberos.Options {
	profile, err := r.profile()
	if err != nil {
		r.rejectProfile(err)
	}
	login := jaas.Login{Principal: keys.RegistryPrincipal.In(r), Keytab: keys.RegistryKeytab.In(r)}
	if file := keys.JAASFile.In(r); (login.Keytab == "") != (login.Principal == "") {
		r.faults = append(r.faults, errors.New("a keytab and a principal go together: give --keytab and --principal"))
	} else if file != "" && login.Keytab == "" {
		text, err := readRegular(file)
		if err == nil {
			login, err = jaas.Parse(string(text), keys.JAASContext.In(r))
		}
		if err != nil {
			r.faults = append(r.faults, fmt.Errorf("the JAAS file %s: %w", file, err))
		}
	}
	if login.Keytab != "" {
		options := kerberos.Options{Profile: profile, Keytab: login.Keytab}
		options.Principal = r.withOwnHost(login.Principal, options)
		return &options
	}
	cache := strings.TrimPrefix(cmp.Or(login.Cache, os.Getenv("KRB5CCNAME"), fmt.Sprint("/tmp/krb5cc_", os.Getuid())), "FILE:")
	if kind, _, typed := strings.Cut(cache, ":"); typed && !strings.Contains(kind, "/") {
		r.faults = append(r.faults, fmt.Errorf("the ticket cache is of the type %s, and only a file can be read; set KRB5CCNAME=FILE:PATH, and run kinit", kind))
	}
	return &kerberos.Options{Profile: profile, Keytab: cache}
}

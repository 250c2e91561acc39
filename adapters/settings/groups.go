package settings

import (
	"strings"

	"bobbin/adapters/groups"
	"bobbin/adapters/pki"
	"bobbin/adapters/settings/keys"
	"bobbin/adapters/siteconf"
)

// Groups returns the way to submitters' groups. It reads the files that the settings name, which may be root's.
func Groups(config *siteconf.Config) (groups.Options, error) {
	options := (&reader{Config: config}).groups()
	return options, config.Err()
}

func (r *reader) groups() groups.Options {
	options := groups.Options{
		Static:    r.staticGroups(),
		Keep:      keys.KeepGroups.In(r),
		KeepEmpty: keys.KeepNoGroups.In(r),
		Combined:  keys.CombineGroups.In(r),
	}
	if className(keys.GroupMapping.In(r)) != "CompositeGroupsMapping" {
		options.Sources = provider{reader: r, class: keys.GroupMapping}.sources()
		return options
	}
	for _, name := range keys.GroupProviders.In(r) {
		options.Sources = append(options.Sources, provider{reader: r, class: keys.ProviderMapping.For(name)}.sources()...)
	}
	return options
}

func className(class string) string { return strings.TrimPrefix(class, "org.apache.hadoop.security.") }

// staticGroups reads user=group,group;user=;...
func (r *reader) staticGroups() map[string][]string {
	static := map[string][]string{}
	for entry := range strings.SplitSeq(keys.StaticGroups.In(r), ";") {
		user, list, _ := strings.Cut(entry, "=")
		if user = strings.TrimSpace(user); strings.Contains(list, "=") || user == "" && list != "" {
			r.Reject(keys.StaticGroups.Name, "must be like alice=group1,group2;bob=, with a semicolon between users")
		}
		static[user] = nil
		for name := range strings.SplitSeq(list, ",") {
			if name = strings.TrimSpace(name); name != "" {
				static[user] = append(static[user], name)
			}
		}
	}
	return static
}

// provider reads one mapping class, whose own keys in a composite hide the general ones.
type provider struct {
	*reader
	class keys.Setting[string]
}

// own returns a general key as it is spelt beneath the provider's.
func own[T any](p provider, key keys.Setting[T]) keys.Setting[T] {
	return key.Named(p.class.Name + strings.TrimPrefix(key.Name, keys.GroupMapping.Name))
}

// inForce returns the provider's own key if that is there, and else the general one.
func inForce[T any](p provider, key keys.Setting[T]) keys.Setting[T] {
	if _, set := own(p, key).Raw(p); set {
		return own(p, key)
	}
	return key
}

func valueOf[T any](p provider, key keys.Setting[T]) T { return inForce(p, key).In(p) }

func (p provider) sources() []groups.Source {
	switch className(p.class.In(p)) {
	case "NullGroupsMapping":
		return nil
	case "JniBasedUnixGroupsMappingWithFallback", "JniBasedUnixGroupsMapping", "ShellBasedUnixGroupsMapping":
		return []groups.Source{{}}
	case "LdapGroupsMapping":
		return []groups.Source{{LDAP: p.ldap()}}
	case "RuleBasedLdapGroupsMapping":
		rule := strings.ToLower(valueOf(p, keys.LDAPCase))
		return []groups.Source{{LDAP: p.ldap(), Upper: rule == "to_upper", Lower: rule == "to_lower"}}
	default:
		p.Reject(p.class.Name, "must be one of Hadoop's mappings for Unix groups or LDAP, or its composite or null one")
		return nil
	}
}

func (p provider) ldap() *groups.LDAP {
	base := func(key keys.Setting[string]) string {
		if _, set := inForce(p, key).Raw(p); set {
			return valueOf(p, key)
		}
		return valueOf(p, keys.LDAPBase)
	}
	directory := &groups.LDAP{
		URLs: valueOf(p, keys.LDAPServers), TLS: valueOf(p, keys.LDAPTLS), Authorities: p.authorities(), Logins: p.logins(),
		Attempts: int(valueOf(p, keys.LDAPAttempts)), AttemptsEach: int(valueOf(p, keys.LDAPAttemptsEach)),
		ConnectLimit: valueOf(p, keys.LDAPConnectLimit), ReadLimit: valueOf(p, keys.LDAPReadLimit), SearchLimit: valueOf(p, keys.LDAPSearchLimit),
		UserBase: base(keys.LDAPUserBase), GroupBase: base(keys.LDAPGroupBase),
		UserFilter: valueOf(p, keys.LDAPUserFilter), GroupFilter: valueOf(p, keys.LDAPGroupFilter), FilterValues: valueOf(p, keys.LDAPFilterValues),
		MemberOf: valueOf(p, keys.LDAPMemberOf), Member: valueOf(p, keys.LDAPMember), GroupName: valueOf(p, keys.LDAPGroupName),
		PosixUser: valueOf(p, keys.LDAPPosixUser), PosixGroup: valueOf(p, keys.LDAPPosixGroup),
		Levels: int(valueOf(p, keys.LDAPLevels)),
	}
	if err := directory.Check(); err != nil {
		p.Reject(inForce(p, keys.LDAPServers).Name, "the directory cannot be used: "+err.Error())
	}
	if key := keys.LDAPKeyStore; key.In(p.Aside())+own(p, key).In(p.Aside()) != "" {
		p.advise(key.Name+" has no effect: Bobbin shows the directory no client certificate", "If the directory demands one, have it accept the node's bind.user instead.")
	}
	return directory
}

func (p provider) logins() (logins []groups.Login) {
	aliases := valueOf(p, keys.LDAPAliases)
	if len(aliases) == 0 {
		return []groups.Login{p.login(keys.LDAPUser, keys.LDAPPassword, keys.LDAPPasswordFile)}
	}
	for _, alias := range aliases {
		aliased := func(key keys.Setting[string]) keys.Setting[string] {
			return key.Named(strings.Replace(key.Name, ".bind.", ".bind.users."+alias+".bind.", 1))
		}
		logins = append(logins, p.login(aliased(keys.LDAPUser), aliased(keys.LDAPPassword), aliased(keys.LDAPPasswordFile)))
	}
	return logins
}

func (p provider) login(user, password, passwordFile keys.Setting[string]) groups.Login {
	login := groups.Login{User: valueOf(p, user)}
	if alias := valueOf(p, keys.LDAPPasswordAlias.Named(password.Name+".alias")); alias != "" {
		login.Password, _ = p.stored(p.Config, alias)
	}
	if login.Password == "" && login.User != "" {
		login.Password = p.password(password, passwordFile)
	}
	if login.User != "" && login.Password == "" { // anonymously, a search may find nobody, and all would get the default tag
		p.RejectWith(inForce(p, user).Name, "has no password in "+password.Name+p.notFound(p.Config),
			"Put it in a file that only root can read, and name that in "+inForce(p, passwordFile).Name+".")
	}
	return login
}

// password never rejects its own key, since that would print the value.
func (p provider) password(key, file keys.Setting[string]) string {
	if secret, found := p.stored(p.Config, key.Name); found { // under its general name, as a composite's provider asks for it
		return secret
	}
	if password := p.reader.password(p.Config, inForce(p, key)); password != "" {
		return password
	}
	return strings.TrimSpace(strings.TrimPrefix(string(p.file(file)), "\ufeff"))
}

func (p provider) file(key keys.Setting[string]) []byte {
	key = inForce(p, key)
	if !key.IsSet(p) {
		return nil
	}
	content, err := siteconf.ReadText(key.In(p))
	if err != nil {
		p.RejectWith(key.Name, "cannot read it: "+err.Error(), "Put the file there, or name the right one in "+key.Name+".")
	}
	return content
}

func (p provider) authorities() [][]byte {
	store := p.file(keys.LDAPTrust)
	if store == nil {
		return nil
	}
	certificates, err := pki.Authorities(store, p.password(keys.LDAPTrustPassword, keys.LDAPTrustPasswordFile))
	if err != nil {
		p.RejectWith(inForce(p, keys.LDAPTrust).Name, err.Error(),
			"Name a JKS or PKCS #12 store, and give its password in "+inForce(p, keys.LDAPTrustPassword).Name+".")
	}
	return certificates
}

package settings

import (
	"strings"
	"time"

	"bobbin/adapters/groups"
	"bobbin/adapters/pki"
	"bobbin/adapters/siteconf"
)

const (
	groupMapping    = "hadoop.security.group.mapping"
	staticOverrides = "hadoop.user.group.static.mapping.overrides"
)

// Groups returns the way to submitters' groups. It reads the files that the settings name, which may be root's.
func Groups(config *siteconf.Config) (groups.Options, error) {
	options := (&reader{Config: config}).groups()
	return options, config.Err()
}

func (r *reader) groups() groups.Options {
	options := groups.Options{
		Static:    r.staticGroups(),
		Keep:      r.duration("hadoop.security.groups.cache.secs", time.Second),
		KeepEmpty: r.Duration("hadoop.security.groups.negative-cache.secs", time.Second),
		Combined:  r.Bool(groupMapping + ".providers.combined"),
	}
	if className(r.String(groupMapping)) != "CompositeGroupsMapping" {
		options.Sources = provider{reader: r, prefix: groupMapping}.sources()
		return options
	}
	for _, name := range r.List(groupMapping + ".providers") {
		options.Sources = append(options.Sources, provider{reader: r, prefix: groupMapping + ".provider." + name}.sources()...)
	}
	return options
}

func className(class string) string { return strings.TrimPrefix(class, "org.apache.hadoop.security.") }

// staticGroups reads user=group,group;user=;...
func (r *reader) staticGroups() map[string][]string {
	static := map[string][]string{}
	for entry := range strings.SplitSeq(r.String(staticOverrides), ";") {
		user, list, _ := strings.Cut(entry, "=")
		if user = strings.TrimSpace(user); strings.Contains(list, "=") || user == "" && list != "" {
			r.Reject(staticOverrides, "must be like alice=group1,group2;bob=, with a semicolon between users")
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
	prefix string
}

func (p provider) key(name string) string {
	if _, own := p.Lookup(p.prefix + ".ldap." + name); own {
		return p.prefix + ".ldap." + name
	}
	return groupMapping + ".ldap." + name
}

func (p provider) text(name string) string { return p.String(p.key(name)) }

func (p provider) sources() []groups.Source {
	switch className(p.String(p.prefix)) {
	case "NullGroupsMapping":
		return nil
	case "JniBasedUnixGroupsMappingWithFallback", "JniBasedUnixGroupsMapping", "ShellBasedUnixGroupsMapping":
		return []groups.Source{{}}
	case "LdapGroupsMapping":
		return []groups.Source{{LDAP: p.ldap()}}
	case "RuleBasedLdapGroupsMapping":
		rule := strings.ToLower(p.text("conversion.rule"))
		return []groups.Source{{LDAP: p.ldap(), Upper: rule == "to_upper", Lower: rule == "to_lower"}}
	default:
		p.Reject(p.prefix, "must be one of Hadoop's mappings for Unix groups or LDAP, or its composite or null one")
		return nil
	}
}

func (p provider) ldap() *groups.LDAP {
	base := func(name string) string {
		if _, set := p.Lookup(p.key(name)); set {
			return p.text(name)
		}
		return p.text("base")
	}
	const most = 1000
	directory := &groups.LDAP{
		URLs: p.List(p.key("url")), TLS: p.Bool(p.key("ssl")), Authorities: p.authorities(), Logins: p.logins(),
		Attempts: int(p.between(p.key("num.attempts"), 1, most)), AttemptsEach: int(p.between(p.key("num.attempts.before.failover"), 1, most)),
		ConnectLimit: p.Duration(p.key("connection.timeout.ms"), time.Millisecond),
		ReadLimit:    p.Duration(p.key("read.timeout.ms"), time.Millisecond),
		SearchLimit:  p.duration(p.key("directory.search.timeout"), time.Millisecond),
		UserBase:     base("userbase"), GroupBase: base("groupbase"),
		UserFilter: p.text("search.filter.user"), GroupFilter: p.text("search.filter.group"),
		FilterValues: p.List(p.key("group.search.filter.pattern")),
		MemberOf:     p.text("search.attr.memberof"), Member: p.text("search.attr.member"), GroupName: p.text("search.attr.group.name"),
		PosixUser: p.text("posix.attr.uid.name"), PosixGroup: p.text("posix.attr.gid.name"),
		Levels: int(p.between(p.key("search.group.hierarchy.levels"), 0, most)),
	}
	if err := directory.Check(); err != nil {
		p.Reject(p.key("url"), "the directory cannot be used: "+err.Error())
	}
	if key := groupMapping + ".ldap.ssl.keystore"; p.Aside().String(key)+p.Aside().String(p.prefix+".ldap.ssl.keystore") != "" {
		p.advise(key+" has no effect: Bobbin shows the directory no client certificate", "If the directory demands one, have it accept the node's bind.user instead.")
	}
	return directory
}

func (p provider) logins() (logins []groups.Login) {
	prefixes := []string{""}
	if aliases := p.List(p.key("bind.users")); len(aliases) > 0 {
		prefixes = nil
		for _, alias := range aliases {
			prefixes = append(prefixes, "bind.users."+alias+".")
		}
	}
	for _, prefix := range prefixes {
		login := groups.Login{User: p.text(prefix + "bind.user"), Password: p.password(prefix + "bind.password")}
		if login.User != "" && login.Password == "" { // anonymously, a search may find nobody, and all would get the default tag
			p.RejectWith(p.key(prefix+"bind.user"), "has no password, and Bobbin reads no credential provider",
				"Put it in a file that only root can read, and name that in "+p.key(prefix+"bind.password.file")+".")
		}
		logins = append(logins, login)
	}
	return logins
}

// password never rejects its own key, since that would print the value.
func (p provider) password(name string) string {
	if password, _ := p.Lookup(p.key(name)); password != "" {
		return password
	}
	return strings.TrimSpace(strings.TrimPrefix(string(p.file(name+".file")), "\ufeff"))
}

func (p provider) file(name string) []byte {
	if p.text(name) == "" {
		return nil
	}
	content, err := siteconf.ReadText(p.text(name))
	if err != nil {
		p.RejectWith(p.key(name), "cannot read it: "+err.Error(), "Put the file there, or name the right one in "+p.key(name)+".")
	}
	return content
}

func (p provider) authorities() [][]byte {
	store := p.file("ssl.truststore")
	if store == nil {
		return nil
	}
	certificates, err := pki.Authorities(store, p.password("ssl.truststore.password"))
	if err != nil {
		p.RejectWith(p.key("ssl.truststore"), err.Error(), "Name a JKS or PKCS #12 store, and give its password in "+p.key("ssl.truststore.password")+".")
	}
	return certificates
}

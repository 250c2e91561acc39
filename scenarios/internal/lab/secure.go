package lab

import (
	"cmp"
	"strings"
)

// superuser is who runs HDFS under Kerberos.
const superuser = "hdfs"

func (l *Lab) kerberized() bool { return l.Setting(kdcKey) != "" }

func (l *Lab) kerberosSettings(options Options) map[string]string {
	protection := cmp.Or(options.Protection, "authentication")
	settings := map[string]string{
		kdcKey:                           l.ports.take(),
		"hadoop.security.authentication": "kerberos",
		"hadoop.security.authorization":  "true",
		"hadoop.security.auth_to_local":  "RULE:[2:$1@$0](" + NodeService + "@" + Realm + ")s/.*/" + NodeUser + "/\nDEFAULT",
		"hadoop.rpc.protection":          protection,

		"hadoop.user.group.static.mapping.overrides": "dr.who=;HTTP=;hdfs=supergroup;yarn=hadoop;alice=users;bob=users",

		"dfs.block.access.token.enable":           "true",
		"dfs.data.transfer.protection":            protection,
		"dfs.encrypt.data.transfer.cipher.suites": "AES/CTR/NoPadding",
		"ignore.secure.ports.for.testing":         "true", // or a DataNode insists on HTTPS alone

		"dfs.namenode.keytab.file":               l.Keytab("hdfs"),
		"dfs.datanode.keytab.file":               l.Keytab("hdfs"),
		"dfs.web.authentication.kerberos.keytab": l.Keytab("HTTP"),
		"yarn.resourcemanager.keytab":            l.Keytab("yarn"),
		"yarn.nodemanager.keytab":                l.Keytab(NodeService),

		"dfs.namenode.kerberos.principal":           Principal("hdfs"),
		"dfs.datanode.kerberos.principal":           Principal("hdfs"),
		"dfs.web.authentication.kerberos.principal": Principal("HTTP"),
		"yarn.resourcemanager.principal":            "yarn/_HOST@" + Realm,
		"yarn.nodemanager.principal":                NodeService + "/_HOST@" + Realm,

		"bobbin.kerberos.krb5-conf": l.Krb5Conf(), // a real host's is in /etc

		// A container has only tokens, yet its JVM wants to know the realm.
		"yarn.nodemanager.admin-env.JAVA_TOOL_OPTIONS": strings.Join(l.sharedJVMFlags(true), " "),
	}
	if options.SPNEGO {
		settings["hadoop.http.filter.initializers"] = "org.apache.hadoop.security.AuthenticationFilterInitializer"
		settings["hadoop.http.authentication.type"] = "kerberos"
		settings["hadoop.http.authentication.kerberos.principal"] = Principal("HTTP")
		settings["hadoop.http.authentication.kerberos.keytab"] = l.Keytab("HTTP")
	}
	return settings
}

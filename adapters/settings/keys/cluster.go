package keys

// Where the node listens, and its name.
var (
	_                = addresses.text("yarn.nodemanager.hostname", "0.0.0.0", "The host in the defaults of the node's addresses.")
	NodeAddress      = addresses.address("yarn.nodemanager.address", "${yarn.nodemanager.hostname}:0", 0, "Where ApplicationMasters call the node; recovery needs a fixed port.")
	BindHost         = addresses.text("yarn.nodemanager.bind-host", "", "The host to listen on, in place of that in each address.")
	WebAddress       = addresses.address("yarn.nodemanager.webapp.address", "${yarn.nodemanager.hostname}:8042", 8042, "Where the web server takes HTTP.")
	SecureWebAddress = addresses.address("yarn.nodemanager.webapp.https.address", "0.0.0.0:8044", 8044, "Where the web server takes HTTPS.")
	NodeName         = addresses.text("bobbin.node.name", "", "The host in [the node's id](#the-nodes-name), in place of the canonical name.")
)

// How the node reaches its ResourceManager.
var (
	_              = manager.text("yarn.resourcemanager.hostname", "0.0.0.0", "The host in the defaults of the ResourceManager's addresses.")
	TrackerAddress = manager.address("yarn.resourcemanager.resource-tracker.address", "${yarn.resourcemanager.hostname}:8031", 8031, "Where the node registers and sends heartbeats.")
	ClientAddress  = manager.address("yarn.resourcemanager.address", "${yarn.resourcemanager.hostname}:8032", 8032, "Where the registry's keeper asks which applications and nodes there are.")
	AdminAddress   = manager.address("yarn.resourcemanager.admin.address", "${yarn.resourcemanager.hostname}:8033", 8033, "Where `bobbin drain` asks that the node get no more containers.")
	ManagerHA      = manager.flag("yarn.resourcemanager.ha.enabled", "false", "Whether there are several ResourceManagers, whose addresses then have a dot and an id after their keys.")
	ManagerIDs     = manager.list("yarn.resourcemanager.ha.rm-ids", "", "The ids of the ResourceManagers.")
	HostOfManager  = manager.text("yarn.resourcemanager.hostname.*", "", "The host of the ResourceManager with that id, unless it has an address of its own.")
	WorkPreserving = manager.flag("yarn.resourcemanager.work-preserving-recovery.enabled", "true", "Whether containers run on when the ResourceManager restarts.")
	TokenAlgorithm = manager.text("hadoop.security.secret-manager.key-generator.algorithm", "HmacSHA1", "The HMAC by which the cluster's tokens are signed.")
)

// Who the node is, and what it demands of its servers.
var (
	Authentication    = kerberos.text("hadoop.security.authentication", "simple", "Whether the cluster's authentication is `simple` or `kerberos`.")
	Principal         = kerberos.text("yarn.nodemanager.principal", "", "The node's [principal](../guides/kerberos.md), in which `_HOST` stands for its host.")
	Keytab            = kerberos.text("yarn.nodemanager.keytab", "/etc/krb5.keytab", "The file with that principal's keys, which containers must be unable to read.")
	Krb5Conf          = kerberos.text("bobbin.kerberos.krb5-conf", "", "The Kerberos profile, in place of the one that Java's options or `KRB5_CONFIG` name, or else `/etc/krb5.conf`.")
	NameRules         = kerberos.text("hadoop.security.auth_to_local", "", "The rules that turn a principal into a user's name.")
	NameMechanism     = kerberos.text("hadoop.security.auth_to_local.mechanism", "hadoop", "Whether those rules are applied as by `hadoop` or as by `mit`.")
	RPCProtection     = kerberos.list("hadoop.rpc.protection", "authentication", "Which of `authentication`, `integrity` and `privacy` calls may have.")
	FallBackToSimple  = kerberos.flag("ipc.client.fallback-to-simple-auth-allowed", "false", "Whether the node goes on with a server that has no Kerberos.")
	ManagerPrincipal  = kerberos.text("yarn.resourcemanager.principal", "", "What the ResourceManager must prove itself to be.")
	ManagerPattern    = kerberos.text("yarn.resourcemanager.principal.pattern", "", "A glob that takes the place of the ResourceManager's principal.")
	NameNodePrincipal = kerberos.text("dfs.namenode.kerberos.principal", "", "What a NameNode must prove itself to be.")
	NameNodePattern   = kerberos.text("dfs.namenode.kerberos.principal.pattern", "*", "A glob that takes the place of the NameNode's principal.")
)

// What outlives the node's process.
var (
	Recover     = recovery.flag("yarn.nodemanager.recovery.enabled", "false", "Whether a node that starts again takes up its containers.")
	Supervised  = recovery.flag("yarn.nodemanager.recovery.supervised", "false", "Whether a node that is stopped leaves its containers running, for its next start.")
	RecoveryDir = recovery.list("yarn.nodemanager.recovery.dir", "${hadoop.tmp.dir}/yarn-nm-recovery", "The directory beneath which the node keeps its state, in `bobbin`.")
)

// What the node writes of itself.
var (
	LogLevel    = ownLog.text("bobbin.log.level", "info", "The least that is logged, of `debug`, `info`, `warn` and `error`; the first logs every transition.")
	LogFormat   = ownLog.choice("bobbin.log.format", "text", "text|json", "Whether [the log](../guides/monitoring.md#the-log) has a line of text or an object for each entry.")
	RecordingMB = ownLog.whole("bobbin.recording.max-mb", "32", 0, 1<<20, "The size of the [recording](../internals/simulator.md#replay); 0 turns it off.")
)

// What Bobbin lacks, beyond the NodeManager's own keys.
var (
	RPCResolver      = checked.text("hadoop.security.saslproperties.resolver.class", "", "Under Kerberos, any class but Hadoop's default stops the start.")
	TransferResolver = checked.text("dfs.data.transfer.saslproperties.resolver.class", "", "Under Kerberos, any class but Hadoop's default stops the start.")
	LDAPKeyStore     = checked.text("hadoop.security.group.mapping.ldap.ssl.keystore", "", "Any value draws a warning, since Bobbin shows the directory no client certificate.")
	WebFilters       = checked.list("hadoop.http.filter.initializers", "", "A filter whose work the web server does not do draws a warning.")
)

// Where passwords come from.
var (
	CredentialProviders = passwords.list("hadoop.security.credential.provider.path", "", "The [credential stores](../guides/secrets.md) that are asked for each password, in order.")
	ClearText           = passwords.flag("hadoop.security.credential.clear-text-fallback", "true", "Whether a password that none has is taken from the site files.")
	StorePasswordFile   = passwords.text("hadoop.security.credstore.java-keystore-provider.password-file", "", "A file on the class path that has the stores' own password.")
)

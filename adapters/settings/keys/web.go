package keys

import (
	"math"
	"time"
)

// Who may see what over HTTP.
var (
	HTTPPolicy        = web.choice("yarn.http.policy", "HTTP_ONLY", "HTTP_ONLY|HTTPS_ONLY|HTTP_AND_HTTPS", "What [the web server](../guides/web.md) listens for.")
	ACLs              = web.flag("yarn.acl.enable", "false", "Whether only those whom an application names may read its logs; unlike in Hadoop, that holds until this is set to `false`.")
	Admins            = web.text("yarn.admin.acl", "*", "The users, and after a space the groups, who may read all logs; unlike in Hadoop, it counts only if it is set.")
	FilterLists       = web.flag("yarn.webapp.filter-entity-list-by-user", "false", "Whether lists show only what the caller may view.")
	GuardMetrics      = web.flag("hadoop.security.instrumentation.requires.admin", "false", "Whether only administrators may read metrics.")
	AnonymousUser     = web.text("hadoop.http.staticuser.user", "dr.who", "Who a caller without a name is taken for.")
	WebAuthentication = web.text("hadoop.http.authentication.type", "simple", "Whether callers are known by `simple` or `kerberos`, as which Hadoop's `JWTRedirectAuthenticationHandler` counts.")
	AllowAnonymous    = web.flag("hadoop.http.authentication.simple.anonymous.allowed", "true", "Whether a caller needs no name, with `simple`.")
	WebPrincipal      = web.text("hadoop.http.authentication.kerberos.principal", "HTTP/_HOST@LOCALHOST", "The web server's principal, or `*` for all in its keytab.")
	WebKeytab         = web.text("hadoop.http.authentication.kerberos.keytab", "${user.home}/hadoop.keytab", "The file with that principal's keys.")
	OpenRoutes        = web.list("hadoop.http.authentication.kerberos.endpoint.whitelist", "", "The monitoring routes that need no ticket.")
	CookieSecret      = web.text("hadoop.http.authentication.signature.secret.file", "", "A file with the secret by which cookies are signed.")
	CookieValidity    = web.seconds("hadoop.http.authentication.token.validity", "36000", notNegative, "How long a cookie lasts.")
	CookieIdle        = web.seconds("hadoop.http.authentication.token.max-inactive-interval", "", anySign, "How long a cookie lasts unused; 0 or less is no limit.")
	CookieDomain      = web.text("hadoop.http.authentication.cookie.domain", "", "The domain that a cookie is for.")
	PersistentCookies = web.flag("hadoop.http.authentication.cookie.persistent", "", "Whether a cookie outlasts the browser's session.")
	LogServer         = web.text("yarn.log.server.url", "", "Where a browser is sent for logs that have been aggregated.")
	LogService        = web.text("yarn.log.server.web-service.url", "", "Where a program is sent for logs that the node no longer has.")
)

// The keys and certificates of the web server and the shuffle.
var (
	Protocols           = tls.list("hadoop.ssl.enabled.protocols", "TLSv1.2", "The versions of TLS; it counts only if it is set, since the default would keep out TLS 1.3.")
	ReducersCertificate = tls.flag("hadoop.ssl.require.client.cert", "false", "Whether reducers must show a certificate.")
	ServerFile          = tls.text("hadoop.ssl.server.conf", "ssl-server.xml", "The file that has the keys which begin with `ssl.server.`.")
	KeyStore            = tls.text("ssl.server.keystore.location", "", "The JKS or PKCS #12 store with the node's key.")
	KeyStorePassword    = tls.text("ssl.server.keystore.password", "", "That store's password.")
	KeyPassword         = tls.text("ssl.server.keystore.keypassword", "", "The key's password, if it has its own.")
	CallersCertificate  = tls.flag("ssl.server.need.client.auth", "", "Whether web callers must show a certificate.")
	TrustStore          = tls.text("ssl.server.truststore.location", "", "The store of the authorities that vouch for callers' certificates.")
	TrustStorePassword  = tls.text("ssl.server.truststore.password", "", "That store's password.")
	ReloadStores        = tls.millis("ssl.server.stores.reload.interval", "", anySign, "How soon a replaced store is taken up.").orElse(10 * time.Second)
	IncludeCiphers      = tls.list("ssl.server.include.cipher.list", "", "The only suites to offer, as names or regular expressions.")
	ExcludeCiphers      = tls.list("ssl.server.exclude.cipher.list", "", "The suites not to offer.")
	ClientFile          = tls.text("hadoop.ssl.client.conf", "ssl-client.xml", "The file that has the next two keys.")
	ClientTrust         = tls.text("ssl.client.truststore.location", "", "A store of further authorities for `swebhdfs:`.")
	ClientTrustPassword = tls.text("ssl.client.truststore.password", "", "That store's password.")
)

// What "bobbin run --https" does in a ResourceManager's place.
var (
	MasterPolicy    = masterHTTPS.text("yarn.resourcemanager.application-https.policy", "", "Whether ApplicationMasters get [certificates](../guides/https.md), and must use them; a node of a cluster only checks its spelling.")
	CertificateLife = masterHTTPS.millis("bobbin.https.certificate-lifetime", "", anySign, "How long such a certificate lasts, which is at least a second.")
	TokenLife       = masterHTTPS.millis("yarn.resourcemanager.delegation.token.max-lifetime", "604800000", anySign, "How long it lasts, if the key before is not set.")
)

// Which pages of other origins may read the node's.
var (
	CrossOrigin       = web.flag("yarn.nodemanager.webapp.cross-origin.enabled", "false", "Whether the node sends [CORS headers](../guides/web.md#other-origins), if `hadoop.http.filter.initializers` lists their filter.")
	CrossOriginForAll = web.flag("hadoop.http.cross-origin.enabled", "false", "The same, for all of Hadoop's daemons.")
	AllowedOrigins    = web.list("hadoop.http.cross-origin.allowed-origins", "*", "The origins that are let in, each as it is, with `*` for any text, or as an expression after `regex:`.")
	AllowedMethods    = web.list("hadoop.http.cross-origin.allowed-methods", "GET,POST,HEAD", "The methods that they may ask for.")
	AllowedHeaders    = web.list("hadoop.http.cross-origin.allowed-headers", "X-Requested-With,Content-Type,Accept,Origin", "The headers that they may send.")
	PreflightAge      = web.whole("hadoop.http.cross-origin.max-age", "1800", -1, math.MaxInt32, "For how many seconds a browser may remember that.")
)

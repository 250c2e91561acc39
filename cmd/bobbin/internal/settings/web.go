package settings

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"bobbin/adapters/kerberos"
	"bobbin/adapters/pki"
	"bobbin/adapters/web"
)

const httpAuth = "hadoop.http.authentication."

// Web is the settings of the web server.
type Web struct {
	// HTTP and HTTPS are the addresses to bind. One may be empty.
	HTTP, HTTPS string
	TLS         *pki.Server
	Options     web.Options
	// SPNEGO is nil under simple authentication.
	SPNEGO *kerberos.Options
	// CookieSecret is a file, or empty.
	CookieSecret string
}

// web also returns the port that the cluster is told, which is that of HTTP if there are both.
func (r *reader) web() (w Web, port int) {
	bind := func(key string, defaultPort int) (string, int) {
		host, port := r.address(key, defaultPort)
		return net.JoinHostPort(cmp.Or(r.String(nm+"bind-host"), host), strconv.Itoa(port)), port
	}
	const policyKey = "yarn.http.policy"
	policy := strings.ToUpper(r.String(policyKey))
	if policy == "HTTPS_ONLY" || policy == "HTTP_AND_HTTPS" {
		w.HTTPS, port = bind(HTTPSEndpoint, 8044)
		w.TLS = r.tlsServer(func(ssl *reader) bool { return ssl.Bool("ssl.server.need.client.auth") })
	} else if policy != "HTTP_ONLY" {
		r.Reject(policyKey, "must be HTTP_ONLY, HTTPS_ONLY or HTTP_AND_HTTPS")
	}
	if policy != "HTTPS_ONLY" {
		w.HTTP, port = bind(HTTPEndpoint, 8042)
	}
	admins, _ := r.Lookup("yarn.admin.acl") // a space in front says that groups follow
	w.Options.Access = web.Access{
		Restricted: r.Bool("yarn.acl.enable"), Admins: admins, Anonymous: r.String("hadoop.http.staticuser.user"),
		FilterLists:  r.Bool("yarn.webapp.filter-entity-list-by-user"),
		GuardMetrics: r.Bool("hadoop.security.instrumentation.requires.admin"),
	}
	if !w.Options.Access.Open() {
		r.node.Groups = r.groups()
	}
	if ratio, err := strconv.ParseFloat(strings.TrimRight(r.String(virtualRatio), "fFdD"), 64); err == nil && ratio > 0 && ratio <= 1e6 { // judged where it is enforced
		w.Options.VirtualRatio = ratio
	}
	w.Options.LogService = r.webURL("yarn.log.server.web-service.url")
	if r.Bool("yarn.log-aggregation-enable") {
		w.Options.LogServer = r.webURL("yarn.log.server.url")
	}
	r.webAuthentication(&w)
	r.checkFilters()
	return w, port
}

// checkFilters warns of those that may have been all that kept strangers out.
func (r *reader) checkFilters() {
	const key = "hadoop.http.filter.initializers"
	for _, class := range r.List(key) {
		if class != "org.apache.hadoop.http.lib.StaticUserWebFilter" && className(class) != "AuthenticationFilterInitializer" {
			r.notice("the web server does not run " + class + " of " + key + "; only " + httpAuth + "* guards it")
		}
	}
}

func (r *reader) webURL(key string) string {
	text := r.String(key)
	if parsed, err := url.Parse(text); text != "" && (err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https") {
		r.notice(key + " is no URL with http:// or https:// in front, so nobody is sent there for logs")
		return ""
	}
	return text
}

func (r *reader) webAuthentication(w *Web) {
	options := web.Authentication{
		NeedName:       !r.Bool(httpAuth + "simple.anonymous.allowed"),
		NeedProof:      r.kerberized(),
		CookieValidity: r.duration(httpAuth+"token.validity", time.Second),
		CookieIdle:     max(r.Duration(httpAuth+"token.max-inactive-interval", time.Second), 0),
		CookieDomain:   r.String(httpAuth + "cookie.domain"), PersistentCookies: r.Bool(httpAuth + "cookie.persistent"),
	}
	w.Options.Authentication = options
	const secretKey = httpAuth + "signature.secret.file"
	if r.String(secretKey) != "" {
		w.CookieSecret = r.secretFile(r.localPath(secretKey, r.String(secretKey)))
	}
	switch key := httpAuth + "type"; strings.ToLower(r.String(key)) {
	case "simple":
		if options.NeedProof {
			r.notice("nobody can read running containers' logs over HTTP, since the cluster is Kerberized and " + key + " is not kerberos")
		}
	case "kerberos":
		w.SPNEGO = r.kerberosIdentity(httpAuth+"kerberos.principal", httpAuth+"kerberos.keytab")
		w.Options.Authentication.Exempt = r.exemptRoutes()
		if _, err := os.Stat(w.CookieSecret); err == nil { // whoever reads it can be anyone
			r.checkHidden(secretKey, w.CookieSecret)
		}
		if w.Options.Access.Open() {
			r.notice("anyone with a ticket can read every application's logs; set yarn.acl.enable to true, and yarn.admin.acl to other than *")
		}
	default:
		r.Reject(key, "must be simple or kerberos; Bobbin loads no Java handler")
	}
}

func (r *reader) exemptRoutes() []string {
	const key = httpAuth + "kerberos.endpoint.whitelist"
	routes := r.List(key)
	for _, route := range routes {
		if !slices.Contains(web.MonitoringRoutes(), route) {
			r.notice(key + " does not open " + route + "; it can open only " + strings.Join(web.MonitoringRoutes(), ", "))
		}
	}
	return routes
}

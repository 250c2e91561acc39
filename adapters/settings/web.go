package settings

import (
	"cmp"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"bobbin/adapters/kerberos"
	"bobbin/adapters/pki"
	"bobbin/adapters/settings/keys"
	"bobbin/adapters/siteconf"
	"bobbin/adapters/web"
)

// singleSignOn is Kerberos for all but browsers, which it sends to a login page.
const singleSignOn = "org.apache.hadoop.security.authentication.server.JWTRedirectAuthenticationHandler"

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
	bind := func(key keys.Setting[keys.Address]) (string, int) {
		address := key.In(r)
		address.Host = cmp.Or(keys.BindHost.In(r), address.Host)
		return address.String(), address.Port
	}
	policy := keys.HTTPPolicy.In(r)
	if policy == "HTTPS_ONLY" || policy == "HTTP_AND_HTTPS" {
		w.HTTPS, port = bind(keys.SecureWebAddress)
		w.TLS = r.tlsServer(func(ssl *siteconf.Config) bool { return keys.CallersCertificate.In(ssl) })
	}
	if policy != "HTTPS_ONLY" {
		w.HTTP, port = bind(keys.WebAddress)
	}
	// Hadoop's defaults, false and *, would let every caller read every log.
	admins, _ := keys.Admins.Raw(r) // a space in front says that groups follow
	if !keys.Admins.IsGiven(r) {
		admins = ""
	}
	w.Options.Access = web.Access{
		Restricted: keys.ACLs.In(r) || !keys.ACLs.IsGiven(r), Admins: admins, Anonymous: keys.AnonymousUser.In(r),
		TrustClients: !keys.ACLs.IsGiven(r),
		FilterLists:  keys.FilterLists.In(r),
		GuardMetrics: keys.GuardMetrics.In(r),
	}
	if !w.Options.Access.Open() {
		r.viewersGroups()
	}
	if ratio, err := strconv.ParseFloat(strings.TrimRight(keys.VirtualRatio.Text(r), "fFdD"), 64); err == nil && ratio > 0 && ratio <= 1e6 { // judged where it is enforced
		w.Options.VirtualRatio = ratio
	}
	w.Options.LogService = r.webURL(keys.LogService)
	if keys.Aggregate.In(r) {
		w.Options.LogServer = r.webURL(keys.LogServer)
	}
	r.webAuthentication(&w)
	r.checkFilters()
	w.Options.CrossOrigin = r.crossOrigin(w.SPNEGO != nil)
	return w, port
}

// viewersGroups stops the start for an unusable mapping only if the site has asked for ACLs.
func (r *reader) viewersGroups() {
	if _, err := Groups(r.Aside()); err != nil && !keys.ACLs.IsGiven(r) {
		r.advise("the groups in applications' view ACLs let nobody read logs, since "+err.Error(), "Use one of Hadoop's own mappings in "+keys.GroupMapping.Name+".")
		return
	}
	r.node.Groups = r.groups()
}

// idleFilter matches Hadoop's filters whose work the web server does anyway, or that are for another daemon.
var idleFilter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^org\.apache\.hadoop\.(http\.lib\.StaticUserWebFilter|security\.(Authentication|HttpCrossOrigin)FilterInitializer|` +
		`yarn\.server\.(security\.http\.RM|timeline\.|webproxy\.).*)$`)
})

// checkFilters warns of those that may have been all that kept strangers out.
func (r *reader) checkFilters() {
	for _, class := range keys.WebFilters.In(r.Aside()) {
		switch {
		case idleFilter().MatchString(class):
		default:
			r.advise("the web server does not run "+class+" of "+keys.WebFilters.Name+"; only hadoop.http.authentication.* guards it",
				"If that filter keeps strangers out, set "+keys.WebAuthentication.Name+" to kerberos, or close the port to them.")
		}
	}
}

func (r *reader) webURL(key keys.Setting[string]) string {
	text := key.In(r)
	if parsed, err := url.Parse(text); text != "" && (err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https") {
		r.advise(key.Name+" is no URL with http:// or https:// in front, so nobody is sent there for logs", "Write the whole URL.")
		return ""
	}
	return text
}

func (r *reader) webAuthentication(w *Web) {
	options := web.Authentication{
		NeedName:       !keys.AllowAnonymous.In(r),
		NeedProof:      r.kerberized(),
		CookieValidity: keys.CookieValidity.In(r),
		CookieIdle:     max(keys.CookieIdle.In(r), 0),
		CookieDomain:   keys.CookieDomain.In(r), PersistentCookies: keys.PersistentCookies.In(r),
	}
	w.Options.Authentication = options
	if keys.CookieSecret.IsSet(r) {
		w.CookieSecret = r.secretFile(r.localPath(keys.CookieSecret.Name, keys.CookieSecret.In(r)))
	}
	switch key := keys.WebAuthentication; strings.ToLower(key.In(r)) {
	case "simple":
		if options.NeedProof {
			r.advise("nobody can read running containers' logs over HTTP, since the cluster is Kerberized and "+key.Name+" is not kerberos",
				"Set it to kerberos, with "+keys.WebPrincipal.Name+" and "+keys.WebKeytab.Name+".")
		}
	case strings.ToLower(singleSignOn):
		r.advise("the web server takes Kerberos tickets, and not the single sign-on that "+key.Name+" also allows", "Have browsers negotiate Kerberos with the node.")
		fallthrough
	case "kerberos":
		w.SPNEGO = r.kerberosIdentity(keys.WebPrincipal, keys.WebKeytab)
		w.Options.Authentication.Exempt = r.exemptRoutes()
		if _, err := os.Stat(w.CookieSecret); err == nil { // whoever reads it can be anyone
			r.checkHidden(keys.CookieSecret.Name, w.CookieSecret)
		}
		if w.Options.Access.Open() {
			r.advise("anyone with a ticket can read every application's logs", "Set yarn.acl.enable to true, and yarn.admin.acl to other than *, or leave both out.")
		}
	default:
		r.Reject(key.Name, "must be simple or kerberos; Bobbin loads no Java handler")
	}
}

func (r *reader) exemptRoutes() []string {
	routes := keys.OpenRoutes.In(r)
	for _, route := range routes {
		if !slices.Contains(web.MonitoringRoutes(), route) {
			r.advise(keys.OpenRoutes.Name+" does not open "+route+"; it can open only "+strings.Join(web.MonitoringRoutes(), ", "), "Have that route's callers use Kerberos.")
		}
	}
	return routes
}

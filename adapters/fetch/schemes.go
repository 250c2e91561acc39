package fetch

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/benbjohnson/clock"

	"bobbin/adapters/fetch/internal/buckets"
	"bobbin/adapters/fetch/internal/hdfs"
	"bobbin/adapters/fetch/internal/localfs"
	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/fetch/internal/web"
	"bobbin/adapters/fetch/internal/webhdfs"
	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/objects"
	"bobbin/adapters/internal/viewfs"
	"bobbin/adapters/internal/webclient"
	"bobbin/domain"
)

// Bobbin's own keys in [Options.Settings].
const (
	// SchemesKey lists the schemes that are switched on. Without it all are.
	SchemesKey = "bobbin.localizer.schemes"
	// CertificatesKey names a PEM file of authorities to trust, besides the host's.
	CertificatesKey = "bobbin.localizer.trusted-certificates"
	// AuthoritiesKey is no setting. It holds, in PEM, what the truststore in ssl-client.xml has swebhdfs: trust.
	AuthoritiesKey = dfs.AuthoritiesKey
)

var supported = append([]string{"file", "hdfs", "viewfs", "webhdfs", "swebhdfs", "http", "https"}, objects.Schemes()...)

// CheckScheme fails unless a Fetcher can read URLs of that scheme.
func CheckScheme(name string) error {
	if !slices.Contains(supported, name) {
		return fmt.Errorf("the scheme %q is not supported, only %s", name, strings.Join(supported, ", "))
	}
	return nil
}

// MayReachHDFS reports whether a URL of this scheme, or of none, may need a [Request]'s Login.
func MayReachHDFS(scheme string) bool {
	return slices.Contains([]string{"", "hdfs", "viewfs", "webhdfs", "swebhdfs"}, strings.ToLower(scheme))
}

// CheckCertificates fails unless path is fit to be the value of [CertificatesKey].
func CheckCertificates(path string) error { return webclient.AddCertificates(x509.NewCertPool(), path) }

// schemes sends each URL to the code that reads it.
type schemes struct {
	settings source.Settings
	byName   map[string]source.Scheme
	web      *webclient.Transport
}

// longestOutage is about what Hadoop's client rides out. A download that fails takes its containers with it.
const longestOutage = 10 * time.Second

func newSchemes(settings source.Settings, stall time.Duration, clk clock.Clock) *schemes {
	// A silent server must leave time to try the next one.
	options := webclient.Options{Patience: stall / 3, Certificates: settings.Get(CertificatesKey)}
	transport := webclient.New(options)
	forHDFS := options
	forHDFS.Authorities = settings[AuthoritiesKey]
	hdfsTransport := webclient.New(forHDFS)
	plain, secure := webhdfs.New(false, settings, transport, clk), webhdfs.New(true, settings, hdfsTransport, clk)
	files := dfs.New(dfs.Options{Settings: settings, Stall: stall, Outage: min(stall/12, longestOutage)})
	s := &schemes{
		settings: settings, web: transport,
		byName: map[string]source.Scheme{
			"file": localfs.Scheme{}, "hdfs": hdfs.New(files, decoderAmong(plain, secure, settings)), "webhdfs": plain, "swebhdfs": secure,
			"http": web.New("http", transport), "https": web.New("https", transport),
		},
	}
	stores, access := objects.New(settings, options.Patience), objects.AccessOf(settings)
	for _, name := range objects.Schemes() {
		s.byName[name] = buckets.Scheme{Name: name, Stores: stores, Access: access}
	}
	return s
}

// decoderAmong reads over HTTPS where it must, and refuses to read over HTTP what has to be protected.
func decoderAmong(plain, secure *webhdfs.Scheme, settings source.Settings) hdfs.Decoder {
	policy := strings.ToUpper(settings.Get("dfs.http.policy"))
	return func(ctx context.Context, request source.Request, guarded bool) (source.Node, error) {
		switch {
		case policy == "HTTPS_ONLY", policy == "HTTP_AND_HTTPS" && guarded:
			return secure.OpenBeside(ctx, request)
		case guarded:
			return nil, errors.New("HDFS demands protection that plain HTTP lacks, and dfs.http.policy offers no HTTPS")
		default:
			return plain.OpenBeside(ctx, request)
		}
	}
}

func (s *schemes) open(ctx context.Context, request Request) (source.Node, error) {
	at, err := s.locate(request.Source)
	if err != nil {
		return nil, err
	}
	who := dfs.Identity{User: request.User, Tokens: [][]byte{request.Tokens}}
	if request.Login != nil && MayReachHDFS(at.Scheme) {
		if authority, err := s.trustedAuthority(ctx, at.Scheme, at.Authority); err == nil {
			at.Authority, who.Login = authority, request.Login
		} else if security, _ := ipc.ReadSecurity(s.settings); !security.AllowSimple {
			return nil, err
		}
	}
	node, err := s.byName[at.Scheme].Open(ctx, source.Request{
		Authority: at.Authority,
		Path:      at.Path,
		Modified:  at.Modified,
		Identity:  who,
		Public:    request.Visibility == domain.Public,
		OpenLocal: request.Open,
	})
	if err != nil && at.Path != request.Source.Path {
		return nil, fmt.Errorf("at %s: %w", at, err)
	}
	return node, err
}

// locate follows mount tables to the place where a source really is.
func (s *schemes) locate(at domain.Source) (domain.Source, error) {
	place, err := viewfs.Follow(fsconf.Place{Scheme: at.Scheme, Authority: at.Authority, Path: at.Path}, s.settings, s.checkOn)
	at.Scheme, at.Authority, at.Path = place.Scheme, place.Authority, place.Path
	return at, err
}

func (s *schemes) checkOn(name string) error {
	if err := CheckScheme(name); err != nil {
		return err
	}
	if _, limited := s.settings[SchemesKey]; limited && !slices.Contains(s.settings.List(SchemesKey), name) {
		return fmt.Errorf("the scheme %q is switched off on this node by %s", name, SchemesKey)
	}
	return nil
}

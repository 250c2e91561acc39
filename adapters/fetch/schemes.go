package fetch

import (
	"context"
	"crypto/x509"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/benbjohnson/clock"

	"bobbin/adapters/fetch/internal/hdfs"
	"bobbin/adapters/fetch/internal/localfs"
	"bobbin/adapters/fetch/internal/s3"
	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/fetch/internal/web"
	"bobbin/adapters/fetch/internal/webclient"
	"bobbin/adapters/fetch/internal/webhdfs"
	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/viewfs"
	"bobbin/domain"
)

// Bobbin's own keys in [Options.Settings].
const (
	// SchemesKey lists the schemes that are switched on. Without it all are.
	SchemesKey = "bobbin.localizer.schemes"
	// CertificatesKey names a PEM file of authorities to trust, besides the host's.
	CertificatesKey = "bobbin.localizer.trusted-certificates"
)

var supported = []string{"file", "hdfs", "viewfs", "webhdfs", "swebhdfs", "http", "https", "s3a"}

// CheckScheme fails unless a Fetcher can read URLs of that scheme.
func CheckScheme(name string) error {
	if !slices.Contains(supported, name) {
		return fmt.Errorf("the scheme %q is not supported, only %s", name, strings.Join(supported, ", "))
	}
	return nil
}

// CheckCertificates fails unless path is fit to be the value of [CertificatesKey].
func CheckCertificates(path string) error { return webclient.AddCertificates(x509.NewCertPool(), path) }

// schemes sends each URL to the code that reads it.
type schemes struct {
	settings source.Settings
	byName   map[string]source.Scheme
	closers  []func()
}

func newSchemes(settings source.Settings, stall time.Duration, clk clock.Clock) *schemes {
	// A silent server must leave time to try the next one.
	options := webclient.Options{Patience: stall / 3, Certificates: settings.Get(CertificatesKey)}
	transport := webclient.New(options)
	plain, secure := webhdfs.New(false, settings, transport, clk), webhdfs.New(true, settings, transport, clk)
	decoder := plain
	if strings.EqualFold(settings.Get("dfs.http.policy"), "HTTPS_ONLY") {
		decoder = secure
	}
	files, store := dfs.New(dfs.Options{Settings: settings, Stall: stall}), s3.New(settings, options)
	return &schemes{
		settings: settings,
		byName: map[string]source.Scheme{
			"file": localfs.Scheme{}, "hdfs": hdfs.New(files, decoder.OpenBeside), "webhdfs": plain, "swebhdfs": secure,
			"http": web.New("http", transport), "https": web.New("https", transport), "s3a": store,
		},
		closers: []func(){transport.Close, files.Close, store.Close},
	}
}

func (s *schemes) close() {
	for _, closeOne := range s.closers {
		closeOne()
	}
}

func (s *schemes) open(ctx context.Context, request Request) (source.Node, error) {
	at, err := s.locate(request.Source)
	if err != nil {
		return nil, err
	}
	node, err := s.byName[at.Scheme].Open(ctx, source.Request{
		Authority: at.Authority,
		Path:      at.Path,
		Modified:  at.Modified,
		Identity:  dfs.Identity{User: request.User, Tokens: [][]byte{request.Tokens}},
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

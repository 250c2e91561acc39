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

	"bobbin/adapters/fetch/internal/dfs"
	"bobbin/adapters/fetch/internal/localfs"
	"bobbin/adapters/fetch/internal/s3"
	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/fetch/internal/viewfs"
	"bobbin/adapters/fetch/internal/web"
	"bobbin/adapters/fetch/internal/webclient"
	"bobbin/adapters/fetch/internal/webhdfs"
	"bobbin/domain"
)

// Bobbin's own keys in [Options.Settings].
const (
	// SchemesKey lists the schemes that are switched on. Without it all are.
	SchemesKey = "bobbin.localizer.schemes"
	// CertificatesKey names a PEM file of authorities to trust, besides the host's.
	CertificatesKey = "bobbin.localizer.trusted-certificates"
)

// maxMounts bounds a chain of mount tables that lead to one another.
const maxMounts = 8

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

func newSchemes(settings source.Settings, patience time.Duration, clk clock.Clock) *schemes {
	options := webclient.Options{Patience: patience, Certificates: settings.Get(CertificatesKey)}
	transport := webclient.New(options)
	plain, secure := webhdfs.New(false, settings, transport, clk), webhdfs.New(true, settings, transport, clk)
	decoder := plain
	if strings.EqualFold(settings.Get("dfs.http.policy"), "HTTPS_ONLY") {
		decoder = secure
	}
	hdfs, store := dfs.New(settings, decoder.OpenBeside, patience, clk), s3.New(settings, options)
	return &schemes{
		settings: settings,
		byName: map[string]source.Scheme{
			"file": localfs.Scheme{}, "hdfs": hdfs, "webhdfs": plain, "swebhdfs": secure,
			"http": web.New("http", transport), "https": web.New("https", transport), "s3a": store,
		},
		closers: []func(){transport.Close, hdfs.Close, store.Close},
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
		User:      request.User,
		Public:    request.Visibility == domain.Public,
		OpenLocal: request.Open,
	})
	if err != nil && at.Path != request.Source.Path {
		return nil, fmt.Errorf("at %s: %w", at, err)
	}
	return node, err
}

// locate follows mount tables to the place where a source really is.
func (s *schemes) locate(at domain.Source) (_ domain.Source, err error) {
	for mounts := range maxMounts {
		if at.Scheme, at.Authority, err = qualify(at, s.settings); err != nil {
			return at, err
		}
		if err := s.checkOn(at.Scheme); err != nil {
			return at, err
		}
		if at.Scheme != "viewfs" {
			if mounts == 0 {
				err = viewfs.CheckNotOverloaded(at.Scheme, at.Authority, s.settings)
			}
			return at, err
		}
		target, err := viewfs.Resolve(at.Authority, at.Path, s.settings)
		if err != nil {
			return at, err
		}
		at.Scheme, at.Authority, at.Path = target.Scheme, target.Host, target.Path
	}
	return at, errors.New("the mount tables lead round in a loop")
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

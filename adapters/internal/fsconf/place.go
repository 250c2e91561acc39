package fsconf

import (
	"cmp"
	"net/url"
	"strings"
)

// Place is a path on a file system.
type Place struct{ Scheme, Authority, Path string }

// ParsePlace reads a setting that holds a path or a URL.
func ParsePlace(text string) Place {
	if given, err := url.Parse(text); err == nil && given.Scheme != "" {
		return Place{Scheme: given.Scheme, Authority: given.Host, Path: given.Path}
	}
	return Place{Path: text}
}

// Qualify takes what the place omits from the default file system.
func (p Place) Qualify(settings map[string]string) (Place, error) {
	p.Scheme = strings.ToLower(p.Scheme)
	if p.Scheme == "file" || p.Scheme != "" && p.Authority != "" {
		return p, nil
	}
	fallback, err := Default(settings)
	if err == nil && (p.Scheme == "" || p.Scheme == fallback.Scheme) {
		p.Scheme, p.Authority = fallback.Scheme, cmp.Or(p.Authority, fallback.Host)
	}
	return p, err
}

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

// Qualify takes what the place omits from the default file system, and calls a name service by its name alone.
func (p Place) Qualify(settings Settings) (_ Place, err error) {
	p.Scheme = strings.ToLower(p.Scheme)
	if p.Scheme == "" || p.Scheme != "file" && p.Authority == "" {
		fallback, err := Default(settings)
		if err != nil {
			return p, err
		}
		if p.Scheme == "" || p.Scheme == fallback.Scheme {
			p.Scheme, p.Authority = fallback.Scheme, cmp.Or(p.Authority, fallback.Host)
		}
	}
	p.Authority, err = withoutLogicalPort(p.Scheme, p.Authority, settings)
	return p, err
}

package fsconf

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"bobbin/domain"
)

// Place is a path on a file system.
type Place struct{ Scheme, Authority, Path string }

var placeParts = regexp.MustCompile(`(?s)^(?:([^/:]+):(?://(?:([^/]*)@)?([^/]*))?)?(.*)$`)

// ParsePlace reads a setting that holds a path or a URL as Hadoop's Path does, to which %, ? and # are part of a name.
func ParsePlace(text string) Place {
	parts := placeParts.FindStringSubmatch(text)
	return Place{Scheme: strings.ToLower(parts[1]), Authority: domain.Authority(parts[1], parts[2], parts[3]), Path: parts[4]}
}

// AuthorityOf returns what a [Place] keeps of a URL's.
func AuthorityOf(at *url.URL) string { return domain.Authority(at.Scheme, at.User.String(), at.Host) }

// String is what [ParsePlace] reads.
func (p Place) String() string { return p.Scheme + "://" + p.Authority + p.Path }

// Qualify takes what the place omits from the default file system, and calls a name service by its name alone.
func (p Place) Qualify(settings Settings) (_ Place, err error) {
	p.Scheme = strings.ToLower(p.Scheme)
	if p.Scheme == "" || p.Scheme != "file" && p.Authority == "" {
		fallback, err := Default(settings)
		if err != nil {
			return p, err
		}
		if p.Scheme == "" || p.Scheme == fallback.Scheme {
			p.Scheme, p.Authority = fallback.Scheme, cmp.Or(p.Authority, AuthorityOf(fallback))
		}
	}
	p.Authority, err = withoutLogicalPort(p.Scheme, p.Authority, settings)
	return p, err
}

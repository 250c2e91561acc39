package fetch

import (
	"cmp"
	"strings"

	"bobbin/adapters/internal/fsconf"
	"bobbin/domain"
)

// qualify returns a source's scheme and authority, taking what it omits from
// the default file system.
func qualify(s domain.Source, settings map[string]string) (scheme, authority string, err error) {
	scheme = strings.ToLower(s.Scheme)
	if scheme == "file" || scheme != "" && s.Authority != "" {
		return scheme, s.Authority, nil
	}
	fallback, err := fsconf.Default(settings)
	if err != nil {
		return "", "", err
	}
	if scheme != "" && scheme != fallback.Scheme {
		return scheme, "", nil
	}
	return fallback.Scheme, cmp.Or(s.Authority, fallback.Host), nil
}

package fetch

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"bobbin/domain"
)

// qualify returns a source's scheme and authority, taking what it omits from
// the default file system.
func qualify(s domain.Source, settings map[string]string) (scheme, authority string, err error) {
	scheme = strings.ToLower(s.Scheme)
	if scheme == "file" || scheme != "" && s.Authority != "" {
		return scheme, s.Authority, nil
	}
	setting := strings.TrimSpace(cmp.Or(settings["fs.defaultFS"], settings["fs.default.name"], "file:///"))
	if !strings.Contains(setting, "/") {
		// Hadoop still accepts a bare host:port.
		setting = "hdfs://" + setting
	}
	fallback, err := url.Parse(setting)
	if err != nil {
		return "", "", fmt.Errorf("fs.defaultFS is not a URL: %w", err)
	}
	if scheme != "" && scheme != fallback.Scheme {
		return scheme, "", nil
	}
	return fallback.Scheme, cmp.Or(s.Authority, fallback.Host), nil
}

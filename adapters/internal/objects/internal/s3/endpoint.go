package s3

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"strings"

	"github.com/minio/minio-go/v7"

	"bobbin/adapters/internal/fsconf"
)

const centralEndpoint = "s3.amazonaws.com"

// errBadEndpoint does not quote the value, which may hold a password.
var errBadEndpoint = errors.New(keyPrefix + "endpoint must be a host and port, or an http: or https: URL with nothing more")

func endpointOf(settings fsconf.Settings) (*url.URL, error) {
	text := cmp.Or(settings.Get("endpoint"), centralEndpoint)
	if !strings.Contains(text, "://") {
		text = protocol(settings.Bool("connection.ssl.enabled", true)) + "://" + text
	}
	endpoint, err := url.Parse(text)
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" {
		return nil, errBadEndpoint
	}
	return endpoint, nil
}

// lookupOf puts the bucket in the host's name unless it is told not to, or that could not work.
func lookupOf(name string, endpoint *url.URL, settings fsconf.Settings) minio.BucketLookupType {
	if settings.Bool("path.style.access", false) || net.ParseIP(endpoint.Hostname()) != nil ||
		name != strings.ToLower(name) || strings.Contains(name, "_") || strings.Contains(name, ".") && endpoint.Scheme == "https" {
		return minio.BucketLookupPath
	}
	return minio.BucketLookupDNS
}

func proxyOf(settings fsconf.Settings) *url.URL {
	host := settings.Get("proxy.host")
	if host == "" {
		return nil
	}
	proxy := &url.URL{Scheme: protocol(settings.Bool("proxy.ssl.enabled", false)), Host: host}
	if port := settings.Get("proxy.port"); port != "" {
		proxy.Host = net.JoinHostPort(host, port)
	}
	if user := settings.Get("proxy.username"); user != "" {
		proxy.User = url.UserPassword(user, settings.Get("proxy.password"))
	}
	return proxy
}

func protocol(secure bool) string {
	if secure {
		return "https"
	}
	return "http"
}

package s3

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/internal/webclient"
)

const (
	centralEndpoint = "s3.amazonaws.com"
	maxAttempts     = 5
)

type bucket struct {
	name     string
	client   *minio.Core
	verifies bool
}

func newBucket(name string, site source.Settings, web webclient.Options) (*bucket, error) {
	settings := settingsOf(name, site)
	endpoint, err := endpointOf(settings)
	if err != nil {
		return nil, err
	}
	provider, err := chooseCredentials(settings, site.Under("env."), web)
	if err != nil {
		return nil, err
	}
	web.Proxy = proxyOf(settings)
	b := &bucket{name: name, verifies: settings.Bool("checksum.validation", true)}
	b.client, err = minio.NewCore(endpoint.Host, &minio.Options{
		Creds: credentials.New(provider), Secure: endpoint.Scheme == "https", Transport: webclient.New(web), MaxRetries: maxAttempts,
		Region: settings.Get("endpoint.region"), BucketLookup: lookupOf(name, endpoint, settings),
	})
	if err != nil {
		return nil, errBadEndpoint
	}
	b.client.SetS3EnableDualstack(false) // private networks often route only the usual names
	return b, nil
}

// errBadEndpoint does not quote the value, which may hold a password.
var errBadEndpoint = errors.New(keyPrefix + "endpoint must be a host and port, or an http: or https: URL with nothing more")

func endpointOf(settings source.Settings) (*url.URL, error) {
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
func lookupOf(name string, endpoint *url.URL, settings source.Settings) minio.BucketLookupType {
	if settings.Bool("path.style.access", false) || net.ParseIP(endpoint.Hostname()) != nil ||
		name != strings.ToLower(name) || strings.Contains(name, "_") || strings.Contains(name, ".") && endpoint.Scheme == "https" {
		return minio.BucketLookupPath
	}
	return minio.BucketLookupDNS
}

func proxyOf(settings source.Settings) *url.URL {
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

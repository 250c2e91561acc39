// Package objects reaches S3, Google Cloud Storage and Azure Storage with the node's credentials,
// by the settings of Hadoop's connectors. Logs, the shared cache and downloads all go through it.
package objects

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/objects/bucket"
	"bobbin/adapters/internal/objects/internal/azure"
	"bobbin/adapters/internal/objects/internal/gcs"
	"bobbin/adapters/internal/objects/internal/s3"
	"bobbin/adapters/internal/webclient"
	"bobbin/adapters/settings/keys"
	"bobbin/domain"
)

// service is one kind of store. Its schemes are names for the same buckets.
type service struct {
	schemes []string
	// open asks no server.
	open func(scheme, authority string, site fsconf.Settings, web webclient.Options) (bucket.Bucket, error)
}

var services = []service{
	{[]string{"s3a", "s3"}, s3.Open},
	{[]string{"gs"}, gcs.Open},
	{domain.AzureSchemes, azure.Open},
}

func serviceOf(scheme string) (service, bool) {
	at := slices.IndexFunc(services, func(s service) bool { return slices.Contains(s.schemes, scheme) })
	if at < 0 {
		return service{}, false
	}
	return services[at], true
}

// Schemes returns those of all object stores.
func Schemes() (all []string) {
	for _, s := range services {
		all = append(all, s.schemes...)
	}
	return all
}

// Holds reports whether a place is in an object store.
func Holds(place fsconf.Place) bool { return slices.Contains(Schemes(), place.Scheme) }

// NamesHost reports whether a place's URL, and not the settings, says which server gets the credentials.
func NamesHost(place fsconf.Place) bool { return slices.Contains(domain.AzureSchemes, place.Scheme) }

// PrefixOf returns what the keys beneath a clean, absolute path begin with.
func PrefixOf(dir string) string { return strings.TrimPrefix(strings.TrimSuffix(dir, "/")+"/", "/") }

// Client opens buckets, and keeps their tokens. It is safe for concurrent use.
type Client struct {
	site fsconf.Settings
	web  webclient.Options

	mu      sync.Mutex
	buckets map[fsconf.Place]bucket.Bucket
}

// maxBuckets bounds what a Client remembers, since tenants may name any number.
const maxBuckets = 64

// New returns a Client that lets a server be silent for as long as patience. The settings must have been through [Unlock].
func New(site fsconf.Settings, patience time.Duration) *Client {
	web := webclient.Options{Patience: patience, Certificates: site.Get(keys.TrustedCertificates.Name)}
	return &Client{site: site, web: web, buckets: map[fsconf.Place]bucket.Bucket{}}
}

// Bucket returns the one that a place is in, or what is wrong with its name or settings. It asks no server.
func (c *Client) Bucket(place fsconf.Place) (bucket.Bucket, error) {
	s, known := serviceOf(place.Scheme)
	if !known {
		return nil, fmt.Errorf("%q is not the scheme of an object store", place.Scheme)
	}
	place.Path = ""
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.buckets[place] == nil {
		b, err := s.open(place.Scheme, place.Authority, c.site, c.web)
		if err != nil {
			return nil, err
		}
		if len(c.buckets) == maxBuckets {
			clear(c.buckets)
		}
		c.buckets[place] = b
	}
	return c.buckets[place], nil
}

// Unlock reads the key files and runs the key scripts that the settings name, and adds what they give to the settings.
// It is for the process that starts the node, since no later one may. A failure is kept for the bucket that needs that key.
func Unlock(site fsconf.Settings, read func(file string) ([]byte, error), run func(command []string) ([]byte, error)) {
	gcs.ReadKeyFile(site, read)
	azure.DecryptKeys(site, run)
}

// Prefixes begin the keys of the stores' settings.
var Prefixes = []string{"fs.s3a.", "fs.s3.", "fs.gs.", "google.cloud.", "fs.azure."}

// Variables are those of the environment that the connectors read. The settings have each as env.NAME.
var Variables = []string{
	"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_EC2_METADATA_DISABLED", "AWS_EC2_METADATA_SERVICE_ENDPOINT",
	"GOOGLE_APPLICATION_CREDENTIALS", "GCE_METADATA_HOST",
}

// Reads reports whether a key makes a difference to any store.
func Reads(key string) bool { return s3.Reads(key) || gcs.Reads(key) || azure.Reads(key) }

// CheckS3Providers returns, by key, why a list of credential providers cannot be followed to its end.
func CheckS3Providers(site fsconf.Settings) map[string]error { return s3.CheckProviders(site) }

package images

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Origin is where an image is kept. It is also the scheme of the image's URL.
type Origin string

// The origins.
const (
	Registry Origin = "docker"
	// Store is runC's, in HDFS.
	Store Origin = "runc"
	// File is an OCI layout, or what "docker save" has written.
	File Origin = "oci"
)

// Reference names an image.
type Reference struct {
	Origin Origin
	// Host is a registry's, perhaps with a port.
	Host string
	// Path is /REPOSITORY:TAG or /REPOSITORY@DIGEST in a registry, /TAG in the store, and otherwise a file's, perhaps with #NAME.
	Path string
}

const (
	longestName = 255
	longestTag  = 128
	library     = "library"

	digits = "0123456789"
	lower  = digits + "abcdefghijklmnopqrstuvwxyz"
	mixed  = lower + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func isOf(alphabet, text string) bool { return text != "" && strings.Trim(text, alphabet) == "" }

// IsHash reports whether a text is a SHA-256, in lower-case hexadecimal.
func IsHash(text string) bool { return len(text) == 64 && isOf(digits+"abcdef", text) }

// IsDigest reports whether a text is such a hash with its algorithm in front.
func IsDigest(text string) bool {
	hash, found := strings.CutPrefix(text, "sha256:")
	return found && IsHash(hash)
}

// Split returns the repository of a registry's image, and its tag or digest.
func (r Reference) Split() (repository, version string) {
	name := strings.TrimPrefix(r.Path, "/")
	repository, version, found := strings.Cut(name, "@")
	if !found {
		repository, version, _ = strings.Cut(name, ":")
	}
	return repository, version
}

func (r *Rules) locate(runtime, name string) (Reference, error) {
	switch {
	case r.Personal && path.IsAbs(name):
		return Reference{Origin: File, Path: path.Clean(name)}, nil
	case len(name) > longestName:
		return Reference{}, fmt.Errorf("the image's name has %d bytes, and the limit is %d", len(name), longestName)
	case runtime == Runc && (!isOf(mixed+"._-/:@", name) || path.Clean("/"+name) != "/"+name || name == "/"):
		return Reference{}, fmt.Errorf("%q is neither a tag of runC's store nor the hash of a manifest", name)
	case runtime == Runc:
		return Reference{Origin: Store, Path: "/" + name}, nil
	}
	reference, sound := parseName(name)
	switch {
	case !sound:
		return Reference{}, fmt.Errorf("%q is not the name of an image, which has the form [HOST[:PORT]/]NAME[:TAG][@sha256:HASH]", name)
	case !r.trusts(name):
		return Reference{}, fmt.Errorf("the image %q is from none of docker.trusted.registries in container-executor.cfg", name)
	case reference.Host == "" && r.Registry == "":
		return Reference{}, fmt.Errorf("the image %q names no registry, and bobbin.images.default-registry is not set", name)
	}
	reference.Host = cmp.Or(reference.Host, r.Registry)
	return reference, nil
}

func (r *Rules) trusts(name string) bool {
	return r.Personal || slices.ContainsFunc(r.Trusted, func(prefix string) bool {
		return strings.HasPrefix(name, strings.TrimSuffix(prefix, "/")+"/") || prefix == library && !strings.Contains(name, "/")
	})
}

// parseName follows Docker, for which the first part is a host only if it could be no repository's.
func parseName(name string) (_ Reference, sound bool) {
	name, digest, pinned := strings.Cut(name, "@")
	host, rest, nested := strings.Cut(name, "/")
	if !nested || !strings.ContainsAny(host, ".:") && host != "localhost" {
		host, rest = "", name
	}
	repository, tag, tagged := strings.Cut(rest, ":")
	if !nested {
		repository = library + "/" + repository
	}
	version := ":" + cmp.Or(tag, "latest")
	if pinned {
		version = "@" + digest
	}
	sound = (host == "" || IsHost(host)) && isRepository(repository) && (!tagged || isTag(tag)) && (!pinned || IsDigest(digest))
	return Reference{Origin: Registry, Host: strings.ToLower(host), Path: "/" + repository + version}, sound
}

// IsHost reports whether a text is a registry's host, with or without a port.
func IsHost(text string) bool {
	host, port, hasPort := strings.Cut(text, ":")
	return isOf(mixed+".-", host) && isOf(mixed, host[:1]) && (!hasPort || isOf(digits, port))
}

func isRepository(text string) bool {
	return !slices.ContainsFunc(strings.Split(text, "/"), func(part string) bool { return !isOf(lower+"._-", part) || !isOf(lower, part[:1]) })
}

func isTag(text string) bool {
	return len(text) <= longestTag && isOf(mixed+"._-", text) && isOf(mixed+"_", text[:1])
}

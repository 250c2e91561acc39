// Package viewfs resolves paths through the mount tables in Hadoop's settings.
package viewfs

import (
	"cmp"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"path"
	"strings"

	"bobbin/adapters/internal/fsconf"
)

const keyPrefix = "fs.viewfs.mounttable."

// resolveOnce returns the URL that a viewfs: URL's authority and path stand for.
func resolveOnce(authority, name string, settings fsconf.Settings) (*url.URL, error) {
	if host, _, err := net.SplitHostPort(authority); err == nil && settings.Bool("fs.viewfs.ignore.port.in.mount.table.name", false) {
		authority = host
	}
	tableName := cmp.Or(authority, settings.Get(keyPrefix+"default.name.key"), "default")
	t, err := readTable(settings.Under(keyPrefix+tableName+"."), settings.Bool(keyPrefix+"nested.mount.point.supported", true))
	var target *url.URL
	if err == nil {
		target, err = t.resolve(path.Clean(name))
	}
	if err != nil {
		return nil, fmt.Errorf("the mount table %q: %w", tableName, err)
	}
	return target, nil
}

// checkNotOverloaded refuses a URL of another scheme that Hadoop would send through a mount table.
func checkNotOverloaded(scheme, authority string, settings fsconf.Settings) error {
	class := settings.Get("fs." + scheme + ".impl")
	if !strings.HasSuffix(class, ".ViewFileSystemOverloadScheme") && !strings.HasSuffix(class, ".ViewDistributedFileSystem") {
		return nil
	}
	host, _, _ := strings.Cut(authority, ":")
	if settings.Get(keyPrefix+"path") == "" && len(settings.Under(keyPrefix+host+"."))+len(settings.Under(keyPrefix+authority+".")) == 0 {
		return nil
	}
	return fmt.Errorf("fs.%s.impl is %s, and a mount table is supported only for viewfs: URLs", scheme, class)
}

func (t *table) resolve(name string) (*url.URL, error) {
	if !path.IsAbs(name) {
		return nil, fmt.Errorf("the path %q is not absolute", name)
	}
	for _, mayMatch := range t.expressions {
		if mayMatch(name) {
			return nil, fmt.Errorf("%q may be under a linkRegex, which is not supported", name)
		}
	}
	if t.root.link != nil {
		return t.root.link.join(name)
	}
	steps := strings.Split(name[1:], "/")
	at := t.root
	var nearest *link
	var beneathNearest []string
	for i, step := range steps {
		next := at.children[step]
		switch {
		case next == nil && nearest != nil:
			// Hadoop's readers drop the table's own directories between the link and here, so that is the file a client saw.
			return nearest.join(steps[i:]...)
		case next == nil && t.fallback != nil:
			return t.fallback.join(name)
		case next == nil:
			return nil, fmt.Errorf("nothing is mounted at %q: %w", "/"+path.Join(steps[:i+1]...), fs.ErrNotExist)
		case next.link != nil:
			nearest, beneathNearest = next.link, steps[i+1:]
		}
		at = next
	}
	if nearest == nil {
		return nil, fmt.Errorf("%q is one of the table's own directories, which cannot be a resource", name)
	}
	return nearest.join(beneathNearest...)
}

func (l *link) join(steps ...string) (*url.URL, error) {
	if l.unsupported != "" {
		return nil, fmt.Errorf("the path is under a %s, which is not supported", l.unsupported)
	}
	target, err := url.Parse(l.target)
	if err != nil || target.Opaque != "" || l.target == "" {
		return nil, fmt.Errorf("the target of %s is not a URL", l.key)
	}
	return &url.URL{Scheme: target.Scheme, User: target.User, Host: target.Host, Path: path.Join("/", target.Path, path.Join(steps...))}, nil
}

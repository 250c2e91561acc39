package settings

import (
	"path/filepath"

	"bobbin/adapters/siteconf"
)

// Hadoop shipped other keys than its design names, and the design capitalises one of them.
const (
	shippedTagFile = nm + "network-tagging.mapping-file.path"
	designTagFile  = nm + "resource.network.tag-mapping.file-path"
	capitalTagFile = "Yarn.nodemanager.resource.network.tag-mapping.file-path"
	tagFileName    = "network-tags.json"
)

// TagFile returns the path of the mapping file, whether or not tagging is on.
func TagFile(config *siteconf.Config) (string, error) {
	file := (&reader{Config: config}).tagFile()
	return file, config.Err()
}

// tagFile takes a relative path from the configuration directory, so that every command finds the same file.
func (r *reader) tagFile() string {
	var file, source string
	for _, key := range []string{shippedTagFile, designTagFile, capitalTagFile} {
		if r.String(key) == "" {
			continue
		}
		named := r.inConfDir(r.localPath(key, r.String(key)))
		if file != "" && named != file {
			r.Reject(key, "names another file than "+source+" does; set only one of them")
		}
		file, source = named, key
	}
	if file != "" {
		return file
	}
	if r.Dir() == "" {
		r.Reject(shippedTagFile, "must name the mapping file, since there is no configuration directory to look for "+tagFileName+" in")
	}
	return r.inConfDir(tagFileName)
}

func (r *reader) inConfDir(name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(r.Dir(), name)
	}
	if absolute, err := filepath.Abs(name); err == nil {
		return absolute
	}
	return name
}

package siteconf

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
)

// Resource reads a file that Hadoop keeps apart from the site files, such as ssl-server.xml. The result has
// problems of its own. Overrides hold there too, and if there is no such file, so do the site files.
func (c *Config) Resource(name string) *Config { return c.apart(name, map[string]setting{}) }

// Overlay is like [Config.Resource], and the site files hold for each key that the file lacks.
func (c *Config) Overlay(name string) *Config { return c.apart(name, maps.Clone(c.settings)) }

func (c *Config) apart(name string, beneath map[string]setting) *Config {
	resource := &Config{settings: c.settings, system: c.system, files: c.files, dir: c.dir, whole: c}
	path := name
	if !filepath.IsAbs(name) {
		if c.dir == "" {
			return resource
		}
		path = filepath.Join(c.dir, name)
	}
	content, err := readFile(c.files, path)
	if errors.Is(err, fs.ErrNotExist) {
		return resource
	}
	r := reader{files: c.files, dir: c.dir}
	if err == nil {
		err = r.readDocument(path, content)
	}
	if err != nil {
		resource.complaints = append(resource.complaints, err)
	}
	resource.settings = beneath
	resource.apply(r.properties)
	for key, s := range c.settings {
		if s.origin == commandLine {
			resource.settings[key] = s
		}
	}
	return resource
}

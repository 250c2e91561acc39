// Package siteconf reads Hadoop's site files by the rules of Hadoop's Configuration class.
//
// Getters never fail. They note each bad value and return zero, so a caller reads all that it
// needs and then checks [Config.Err] once.
package siteconf

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/spf13/afero"

	"bobbin/adapters/launcher"
)

// siteFiles are read in this order, and the later value wins.
var siteFiles = []string{"core-site.xml", "hdfs-site.xml", "mapred-site.xml", "yarn-site.xml"}

// Load reads those site files that exist in dir, over the built-in defaults. If dir is "" it reads
// none. Each override is "key=value" and, like Hadoop's -D, beats even a final property.
func Load(dir string, overrides []string) (*Config, error) {
	return load(afero.NewOsFs(), dir, overrides)
}

func load(files afero.Fs, dir string, overrides []string) (*Config, error) {
	c := &Config{settings: map[string]setting{}, system: launcher.Plain(dir), files: files, dir: dir}
	for key, value := range defaults {
		c.settings[key] = setting{value: value, origin: builtIn}
	}
	if dir != "" {
		r := reader{files: files, dir: dir}
		if err := r.readSiteFiles(); err != nil {
			return nil, err
		}
		c.remarks = r.remarks
		c.apply(r.properties)
	}
	for _, override := range overrides {
		if err := c.override(override); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (r *reader) readSiteFiles() error {
	info, err := r.files.Stat(r.dir)
	if err != nil {
		return fmt.Errorf("configuration directory: %w", err)
	}
	if !info.IsDir() {
		return fmt.Errorf("configuration directory: %s is a file; name the directory that holds the site files", r.dir)
	}
	for _, name := range siteFiles {
		path := filepath.Join(r.dir, name)
		content, err := readFile(r.files, path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		if err := r.readDocument(path, content); err != nil {
			return err
		}
	}
	return nil
}

// largestText bounds a file, and what its entities expand to.
const largestText = 16 << 20

// readFile refuses a device or a pipe, which might never end.
func readFile(files afero.Fs, path string) ([]byte, error) {
	if info, err := files.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > largestText) {
		return nil, fmt.Errorf("%s is not a regular file of at most %d MiB", path, largestText>>20)
	}
	return afero.ReadFile(files, path)
}

func (c *Config) apply(properties []property) {
	final := map[string]string{} // where each key became so
	for _, p := range properties {
		key := currentName(p.key)
		c.remarkOn(p, final[key])
		if p.hasValue && final[key] == "" {
			c.settings[key] = p.setting
		}
		if p.final && final[key] == "" {
			final[key] = p.origin
		}
	}
}

func (c *Config) override(assignment string) error {
	key, value, found := strings.Cut(assignment, "=")
	if key = currentName(trim(key)); !found || key == "" {
		return fmt.Errorf("-D %q: want key=value", assignment)
	}
	c.settings[key] = setting{value: value, origin: commandLine}
	return nil
}

package siteconf

import (
	"maps"
	"slices"
)

// Aside returns a view for keys that are read only to warn or to refuse. They do not
// count as used, and a bad value among them is no problem of this configuration's.
func (c *Config) Aside() *Config {
	return &Config{settings: c.settings, system: c.system, files: c.files, dir: c.dir, whole: c, aside: true}
}

// Known lists, in order, the keys that have a default or have been read.
func (c *Config) Known() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	known := slices.AppendSeq(slices.Collect(maps.Keys(defaults)), maps.Keys(c.asked))
	slices.Sort(known)
	return slices.Compact(known)
}

// Used returns the keys that have been read to be acted on, those that readElsewhere
// accepts, and all that their values refer to.
func (c *Config) Used(readElsewhere func(key string) bool) map[string]bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	used := map[string]bool{}
	for key, actedOn := range c.asked {
		if actedOn {
			c.addWithReferences(used, key)
		}
	}
	for key := range c.settings {
		if readElsewhere(key) {
			c.addWithReferences(used, key)
		}
	}
	return used
}

func (c *Config) addWithReferences(used map[string]bool, key string) {
	if used[key] {
		return
	}
	used[key] = true
	for _, match := range reference.FindAllStringSubmatch(c.settings[key].value, -1) {
		name := currentName(match[1])
		if _, shadowed := c.system.Properties[match[1]]; !shadowed || c.settings[name].origin == commandLine {
			c.addWithReferences(used, name)
		}
	}
}

func (c *Config) noteAsked(key string, actedOn bool) {
	if c.whole != nil && c.whole.settings[key] == c.settings[key] {
		c.whole.noteAsked(key, actedOn && !c.aside)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.asked == nil {
		c.asked = map[string]bool{}
	}
	c.asked[key] = c.asked[key] || actedOn
}

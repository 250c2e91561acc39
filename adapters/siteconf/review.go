package siteconf

import (
	"fmt"
	"slices"
	"strings"
)

// Entry is a setting that the operator has made.
type Entry struct {
	Key string
	// Value is expanded and trimmed. That of a secret is a placeholder.
	Value string
	// Origin is FILE:LINE, or says that it is the command line.
	Origin string
}

// Entries lists them by key. That does not count as asking for them.
func (c *Config) Entries() (entries []Entry) {
	for key, s := range c.settings {
		if s.origin == builtIn {
			continue
		}
		value, _ := c.expand(s.value) // which gives it as written if it cannot
		if secretKey().MatchString(key) {
			value = "(hidden)"
		}
		entries = append(entries, Entry{Key: key, Value: trim(value), Origin: s.origin})
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
	return entries
}

// Values returns all that the operator has set, secrets too, for one who passes them on. That does not count as asking for them.
func (c *Config) Values() map[string]string {
	values := map[string]string{}
	for key, s := range c.settings {
		if s.origin != builtIn {
			values[key], _ = c.expand(s.value) // which gives it as written if it cannot
		}
	}
	return values
}

// Origin returns where key's value comes from, or "" if it has none.
func (c *Config) Origin(key string) string { return c.settings[currentName(key)].origin }

// Remark tells of something in a site file that does not do what it seems to.
type Remark struct {
	// Key is empty if the file's structure is at fault.
	Key string
	// Text starts with the file and the line.
	Text, Remedy string
}

// Remarks returns those on the site files.
func (c *Config) Remarks() []Remark { return slices.Clone(c.remarks) }

// remarkOn comes before a property is applied. finalAt is where its key was made final, if it was.
func (c *Config) remarkOn(p property, finalAt string) {
	key := currentName(p.key)
	earlier, isSet := c.settings[key]
	remark := func(origin, remedy, format string, args ...any) {
		c.remarks = append(c.remarks, Remark{Key: key, Text: origin + ": " + fmt.Sprintf(format, args...), Remedy: remedy})
	}
	if key != p.key {
		remark(p.origin, "Write "+key+".", "%s is an old name", p.key)
	}
	switch {
	case !p.hasValue:
		if trim(earlier.value) != "" && !p.final {
			remark(p.origin, "Remove it or, to blank the setting, give it a space for a value.", "%s is empty, which leaves the value of %s in force", key, earlier.origin)
		}
	case isSet && trim(earlier.value) == trim(p.value):
	case finalAt != "":
		remark(p.origin, "Remove it, or change the final one.", "%s has no effect, since %s made it final", key, finalAt)
	case earlier.origin == builtIn && p.siteFile == "core-site.xml" && strings.HasPrefix(key, "yarn.") && !p.final:
		remark(p.origin, "Move it to yarn-site.xml.", "%s counts for Bobbin, but Hadoop's node may not see it, since it reads its defaults after core-site.xml", key)
	case isSet && earlier.origin != builtIn:
		remark(earlier.origin, "Remove one of them.", "%s has no effect, since %s sets it again", key, p.origin)
	}
}

package siteconf

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/afero"
)

// Config is a loaded configuration. It is safe for concurrent use.
type Config struct {
	settings map[string]setting
	system   map[string]string
	files    afero.Fs
	dir      string

	mu         sync.Mutex
	complaints []complaint
}

type setting struct {
	value  string // not yet expanded
	origin string // such as "FILE:LINE"
}

// The origins that are not in a file.
const (
	builtIn     = "built-in default"
	commandLine = "command line"
)

type complaint struct {
	key string
	err error
}

// Dir returns the configuration directory, or "" if there is none.
func (c *Config) Dir() string { return c.dir }

// Given reports whether the operator has set key to anything, even to its default.
func (c *Config) Given(key string) bool {
	return c.String(key) != "" && c.settings[currentName(key)].origin != builtIn
}

// Lookup returns key's value, expanded but not trimmed, and whether it is set or has a default.
func (c *Config) Lookup(key string) (string, bool) {
	s, found := c.settings[currentName(key)]
	if !found {
		return "", false
	}
	value, err := c.expand(s.value)
	if err != nil {
		c.Reject(key, err.Error())
	}
	return value, true
}

// String returns key's value without surrounding white space, or "" if it has none.
func (c *Config) String(key string) string {
	value, _ := c.Lookup(key)
	return trim(value)
}

// List splits key's value at commas and line ends. It trims the items and drops empty ones.
func (c *Config) List(key string) []string {
	var items []string
	for item := range strings.FieldsFuncSeq(c.String(key), func(r rune) bool { return r == ',' || r == '\n' }) {
		if item = trim(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Bool reads "true" or "false", in any case. A blank value means the default, or else false.
func (c *Config) Bool(key string) bool {
	if c.String(key) == "" {
		return defaults[currentName(key)] == "true"
	}
	return parsed(c, key, parseBool)
}

// Int reads a decimal number, or a hexadecimal one after "0x". An unset key gives 0.
func (c *Config) Int(key string) int64 { return parsed(c, key, parseInt) }

// Duration reads a whole number of units, unless a suffix (ns, us, ms, s, m, h or d) names another
// unit. An unset key gives 0.
func (c *Config) Duration(key string, unit time.Duration) time.Duration {
	return parsed(c, key, func(text string) (time.Duration, error) { return parseDuration(text, unit) })
}

func parsed[T any](c *Config, key string, parse func(string) (T, error)) T {
	var zero T
	text, found := c.Lookup(key)
	if !found {
		return zero
	}
	value, err := parse(trim(text))
	if err != nil {
		c.Reject(key, err.Error())
		return zero
	}
	return value
}

// Prefixed returns what Lookup would for every key that starts with prefix. The keys are whole.
func (c *Config) Prefixed(prefix string) map[string]string {
	values := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(c.settings)) { // complaints come in a stable order
		if strings.HasPrefix(key, prefix) {
			values[key], _ = c.Lookup(key)
		}
	}
	return values
}

// Reject notes that key's value is unusable. Only the first problem with each key is kept, so a
// range check on a number that did not parse adds no noise.
func (c *Config) Reject(key, problem string) {
	key = currentName(key)
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.ContainsFunc(c.complaints, func(earlier complaint) bool { return earlier.key == key }) {
		c.complaints = append(c.complaints, complaint{key: key, err: fmt.Errorf("%s: %s", c.describe(key), problem)})
	}
}

// secretKey matches the keys whose values no message may show.
var secretKey = regexp.MustCompile(`(password|registry\.(user|system)\.accounts|\.(access|secret|encryption)\.key|-encryption\.key|\.session\.token)$`)

func (c *Config) describe(key string) string {
	s, found := c.settings[key]
	if !found {
		return key + " is not set"
	}
	if secretKey.MatchString(key) {
		return s.origin + ": " + key
	}
	description := fmt.Sprintf("%s: %s = %q", s.origin, key, s.value)
	if expanded, err := c.expand(s.value); err == nil && expanded != s.value {
		description += fmt.Sprintf(", which is %q", expanded)
	}
	return description
}

// Err returns every problem met so far, one on each line with its file, line, key and value.
func (c *Config) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	errs := make([]error, len(c.complaints))
	for i, complaint := range c.complaints {
		errs[i] = complaint.err
	}
	return errors.Join(errs...)
}

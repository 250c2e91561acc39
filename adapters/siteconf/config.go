package siteconf

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/afero"

	"bobbin/adapters/launcher"
	"bobbin/adapters/settings/keys"
)

// Config is a loaded configuration. It is safe for concurrent use.
type Config struct {
	settings map[string]setting
	system   launcher.Inheritance
	files    afero.Fs
	dir      string
	remarks  []Remark

	// whole is the configuration that this one is a part or a view of, or nil.
	whole *Config
	aside bool

	mu sync.Mutex
	// asked has each key that has been read, and whether that was to act on it.
	asked      map[string]bool
	complaints []error
}

type setting struct {
	value  string // not yet expanded
	origin string // such as "FILE:LINE"
}

var defaults = keys.SiteDefaults()

// The origins that are not in a file.
const (
	builtIn     = "built-in default"
	commandLine = "command line"
)

// ValueError says that a setting is unusable.
type ValueError struct {
	Key string
	// Remedy says what to do, and where.
	Remedy string
	text   string
}

func (e *ValueError) Error() string { return e.text }

// Dir returns the configuration directory, or "" if there is none.
func (c *Config) Dir() string { return c.dir }

// Given reports whether the operator has set key to anything, even to its default.
func (c *Config) Given(key string) bool {
	return c.String(key) != "" && c.settings[currentName(key)].origin != builtIn
}

// Lookup returns key's value, expanded but not trimmed, and whether it is set or has a default.
func (c *Config) Lookup(key string) (string, bool) {
	c.noteAsked(currentName(key), true)
	return c.lookup(key)
}

func (c *Config) lookup(key string) (string, bool) {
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

// Float reads a decimal fraction, which may end in Java's f or d. An unset key gives 0.
func (c *Config) Float(key string) float64 { return parsed(c, key, parseFloat) }

// Bytes reads a whole number, which k, m, g, t, p or e multiplies by a power of 1024. An unset key gives 0.
func (c *Config) Bytes(key string) int64 { return parsed(c, key, parseBytes) }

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
// None counts as read by that, since most keys of a family are another daemon's.
func (c *Config) Prefixed(prefix string) map[string]string {
	values := map[string]string{}
	for key := range c.settings {
		if strings.HasPrefix(key, prefix) {
			values[key] = ""
		}
	}
	for _, key := range slices.Sorted(maps.Keys(values)) { // complaints come in a stable order
		values[key], _ = c.lookup(key)
	}
	return values
}

// Reject notes that key's value is unusable, for a problem that says what a usable one is.
func (c *Config) Reject(key, problem string) {
	c.RejectWith(key, problem, "")
}

// RejectWith takes a remedy, for a problem that only says what is wrong. Only the first problem
// with each key is kept, so a range check on a number that did not parse adds no noise.
func (c *Config) RejectWith(key, problem, remedy string) {
	key = currentName(key)
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.ContainsFunc(c.complaints, func(earlier error) bool {
		bad, is := errors.AsType[*ValueError](earlier)
		return is && bad.Key == key
	}) {
		c.complaints = append(c.complaints, &ValueError{Key: key, Remedy: cmp.Or(remedy, c.whereToMend(key)), text: c.Describe(key) + ": " + problem})
	}
}

func (c *Config) whereToMend(key string) string {
	switch origin := c.settings[key].origin; origin {
	case "", builtIn:
		return "Set " + key + "."
	case commandLine:
		return "Correct the value in -D " + key + "."
	default:
		return "Correct the value at " + origin + "."
	}
}

// secretKey matches the keys whose values no message may show.
var secretKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(password|secret|credential|\.(zk|zk-)\.?auth|registry\.(user|system)\.accounts|` +
		`\.(access|secret|encryption|private)\.key|-encryption\.key|\.(session|refresh)\.token|\.aws\w*Key(Id)?|\.account\.key|-provided-key)$|\.account\.key\.|\.oauth2\.(client\.secret|refresh\.token|user\.password)\.|-provided-key\.|\.sas\.`)
})

// Describe returns key with its origin and, unless that is a secret, its value.
func (c *Config) Describe(key string) string {
	s, found := c.settings[key]
	if !found {
		return key + " is not set"
	}
	if secretKey().MatchString(key) {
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
	return errors.Join(c.complaints...)
}

package fsconf

import "strings"

// Settings are Hadoop's keys, with variables expanded.
type Settings map[string]string

// Get returns a value without surrounding white space.
func (s Settings) Get(key string) string { return strings.TrimSpace(s[key]) }

// Bool reads a value as Hadoop does, which takes anything but true and false for the default.
func (s Settings) Bool(key string, fallback bool) bool {
	switch strings.ToLower(s.Get(key)) {
	case "true":
		return true
	case "false":
		return false
	default:
		return fallback
	}
}

// List returns a value, [Split].
func (s Settings) List(key string) []string { return Split(s[key]) }

// Split parts a list at commas and line ends, and drops the empty items.
func Split(list string) (items []string) {
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '\n' }) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Under returns the settings whose keys start with prefix, without it.
func (s Settings) Under(prefix string) Settings {
	found := Settings{}
	for key, value := range s {
		if rest, ok := strings.CutPrefix(key, prefix); ok {
			found[rest] = value
		}
	}
	return found
}

package keys

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
)

const ownPrefix = "bobbin."

// lookalike matches others' keys that are a letter or two from one which Bobbin reads: those with an
// id or a format's name in them, and the ApplicationMasters' expiry.
var lookalike = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^yarn\.am\.|^yarn\.resourcemanager\..*(hostname|address)\.|^yarn\.log-aggregation\.(.*\.remote-app-log-dir|file-controller\.)|` +
		`^yarn\.resource-types\.|^hadoop\.security\.group\.mapping\.(provider|ldap\.bind\.users)\.`)
})

// Speller tells a misspelt key from one that is merely not Bobbin's business.
type Speller struct{ known []string }

// NewSpeller knows Bobbin's own keys and the NodeManager's, and these besides.
func NewSpeller(more []string) Speller {
	known := slices.Clone(more)
	for _, t := range topics {
		for _, d := range t.declared {
			if strings.HasPrefix(d.Name, ownPrefix) {
				known = append(known, d.Name)
			}
		}
	}
	for _, key := range all() {
		if !strings.Contains(key.Name, "*") {
			known = append(known, key.Name)
		}
	}
	slices.Sort(known)
	return Speller{known: known}
}

// Knows reports whether name is a real key.
func (s Speller) Knows(name string) bool {
	_, classed := Find(name)
	_, listed := slices.BinarySearch(s.known, name)
	return classed || listed || slices.ContainsFunc(topics, func(t *topic) bool { return t.declares(name) })
}

func (t *topic) declares(name string) bool {
	return slices.ContainsFunc(t.declared, func(d *Declaration) bool { return d.Name == name })
}

// ClassOf goes by the table, and beyond it by whether the node has used the key.
func (s Speller) ClassOf(name string, used bool) Class {
	switch key, found := Find(name); {
	case found:
		return key.Class
	case used:
		return Honoured
	case InScope(name) && !s.Knows(name):
		return Unknown
	default:
		return Unread
	}
}

// InScope reports whether Bobbin knows all the keys that begin as name does.
func InScope(name string) bool {
	return strings.HasPrefix(name, Prefix) || strings.HasPrefix(name, ownPrefix)
}

var separators = strings.NewReplacer("-", ".", "_", ".")

func plain(name string) string { return separators.Replace(strings.ToLower(name)) }

// Meant returns the key that an unknown one probably stands for, or "".
func (s Speller) Meant(name string) (meant string) {
	// Hadoop has many keys that Bobbin has never heard of, so beyond its scope only a slip counts.
	reach := 2
	if InScope(name) {
		reach = 5
	} else if lookalike().MatchString(name) {
		return ""
	}
	typed := plain(name)
	for _, known := range s.known {
		forOneID := strings.HasPrefix(name, known+".") && !InScope(name)
		if forOneID || max(len(name)-len(known), len(known)-len(name)) > reach {
			continue
		}
		if distance := levenshtein.ComputeDistance(typed, plain(known)); distance <= reach {
			meant, reach = known, distance-1
		}
	}
	if meant == "" && InScope(name) {
		return s.withSameEnd(name)
	}
	return meant
}

// withSameEnd finds the one key of which name leaves out the middle.
func (s Speller) withSameEnd(name string) string {
	end := "." + strings.TrimPrefix(strings.TrimPrefix(name, Prefix), ownPrefix)
	found := slices.Compact(slices.DeleteFunc(slices.Clone(s.known), func(known string) bool { return !strings.HasSuffix(known, end) }))
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

// Package tags maps submitters to the network tags that an operator's firewall rules match.
package tags

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Tag is a net_cls class id. Zero is no tag, which is what all other traffic has.
type Tag uint32

// String returns "0x" and eight hexadecimal digits.
func (t Tag) String() string { return fmt.Sprintf("0x%08x", uint32(t)) }

// MarshalText returns what String does.
func (t Tag) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads "0x" and up to eight hexadecimal digits, in either case.
func (t *Tag) UnmarshalText(text []byte) error {
	digits, prefixed := strings.CutPrefix(strings.ToLower(strings.TrimSpace(string(text))), "0x")
	number, err := strconv.ParseUint(digits, 16, 32)
	if !prefixed || err != nil {
		return fmt.Errorf("%q is not a tag: write 0x and up to eight hexadecimal digits, such as 0x10000001", text)
	}
	*t = Tag(number)
	return nil
}

// Rule gives a tag to one user or group.
type Rule struct {
	Name string
	Tag  Tag
	// Line is where the file has it.
	Line int
}

// Mapping is the content of a mapping file. Its rules are in the file's order.
type Mapping struct {
	Users, Groups []Rule
	// Default has no name.
	Default Rule
}

// Kind says which part of a mapping made a choice.
type Kind string

// The kinds, in their order of precedence.
const (
	ByUser    Kind = "user"
	ByGroup   Kind = "group"
	ByDefault Kind = "default"
)

// Choice is the rule that matched.
type Choice struct {
	Rule
	Kind Kind
}

// String gives the tag first, and then the reason.
func (c Choice) String() string {
	if c.Kind == ByDefault {
		return fmt.Sprintf("%s by default (line %d)", c.Tag, c.Line)
	}
	return fmt.Sprintf("%s by the %s %q (line %d)", c.Tag, c.Kind, c.Name, c.Line)
}

// NeedsGroups reports whether a user's tag depends on their groups.
func (m *Mapping) NeedsGroups(user string) bool {
	return len(m.Groups) > 0 && m.Choose(user, nil).Kind != ByUser
}

// Choose returns the user's own rule, or else that of the first group in the file which they are in, or else the default.
func (m *Mapping) Choose(user string, groups []string) Choice {
	for _, rule := range m.Users {
		if rule.Name == user {
			return Choice{Rule: rule, Kind: ByUser}
		}
	}
	for _, rule := range m.Groups {
		if slices.Contains(groups, rule.Name) {
			return Choice{Rule: rule, Kind: ByGroup}
		}
	}
	return Choice{Rule: m.Default, Kind: ByDefault}
}

// Tags returns each tag that the mapping names, once and in ascending order.
func (m *Mapping) Tags() []Tag {
	all := []Tag{m.Default.Tag}
	for _, rule := range slices.Concat(m.Users, m.Groups) {
		all = append(all, rule.Tag)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

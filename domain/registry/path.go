// Package registry has the rules of YARN's service registry: where records lie, who may write them, and when they go.
package registry

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Path names a node beneath the registry's root. It begins with a slash, and only the root's ends with one.
type Path string

// The roots.
const (
	Root  Path = "/"
	Users Path = "/users"
	// System is where the design has system services, and Services where Hadoop's client looks for them.
	System   Path = "/system"
	Services Path = "/services"
)

// Roots lists them, the parent first.
func Roots() []Path { return []Path{Root, Users, System, Services} }

const maxPathBytes = 4096

// ParsePath accepts what ZooKeeper does, and a slash at the end.
func ParsePath(text string) (Path, error) {
	if text == string(Root) {
		return Root, nil
	}
	rest, absolute := strings.CutPrefix(strings.TrimSuffix(text, "/"), "/")
	switch {
	case !absolute:
		return "", fmt.Errorf("the path %q does not begin with /", text)
	case len(text) > maxPathBytes:
		return "", fmt.Errorf("the path %.40q... is longer than %d bytes", text, maxPathBytes)
	}
	for name := range strings.SplitSeq(rest, "/") {
		if err := checkName(name); err != nil {
			return "", fmt.Errorf("the path %q %w", text, err)
		}
	}
	return Path("/" + rest), nil
}

func checkName(name string) error {
	switch {
	case name == "":
		return errors.New("has an empty name")
	case name == "." || name == "..":
		return errors.New("is relative")
	case !utf8.ValidString(name):
		return errors.New("is not UTF-8")
	}
	for _, r := range name {
		if r < 0x20 || 0x7f <= r && r <= 0x9f || 0xd800 <= r && r <= 0xf8ff || r >= 0xfff0 {
			return fmt.Errorf("has the character %U, which ZooKeeper refuses", r)
		}
	}
	return nil
}

// Child returns the path of a name beneath p.
func (p Path) Child(name string) Path { return Path(strings.TrimSuffix(string(p), "/") + "/" + name) }

// Parent returns the root for the root.
func (p Path) Parent() Path { return p[:max(strings.LastIndexByte(string(p), '/'), 1)] }

// Home returns the home that p is, or lies in.
func (p Path) Home() (home Path, ok bool) {
	rest, ok := strings.CutPrefix(string(p), string(Users)+"/")
	name, _, _ := strings.Cut(rest, "/")
	return Users.Child(name), ok
}

// Homes returns where Hadoop's clients put a user's or principal's records. Some of
// them turn an underscore into a hyphen and some do not, so such a name has two.
func Homes(user string) ([]Path, error) {
	name := strings.ToLower(user)
	if end := strings.IndexAny(name, "@/"); end >= 0 {
		name = name[:end]
	}
	var homes []Path
	for _, spelling := range slices.Compact([]string{name, strings.ReplaceAll(name, "_", "-")}) {
		encoded, err := toASCII(spelling)
		if err == nil {
			err = checkName(encoded)
		}
		if err != nil {
			return nil, fmt.Errorf("the user %q can have no home: its path %w", user, err)
		}
		homes = append(homes, Users.Child(encoded))
	}
	return homes, nil
}

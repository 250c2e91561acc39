package viewfs

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"bobbin/adapters/internal/fsconf"
)

type table struct {
	root     *directory // its link is the linkMergeSlash
	fallback *link
	// expressions tell which paths a linkRegex may take, which it does before any link.
	expressions []func(string) bool
}

type directory struct {
	link     *link
	children map[string]*directory
}

type link struct {
	key, target string
	unsupported string // the kind of link, if it cannot be followed
}

// readTable reads the keys under one table's prefix.
func readTable(entries fsconf.Settings, nested bool) (*table, error) {
	if len(entries) == 0 {
		return nil, errors.New("it has no entry in the settings")
	}
	t := &table{root: &directory{}}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if err := t.add(&link{key: key, target: entries.Get(key)}); err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
	}
	if t.root.link != nil && (len(t.root.children) > 0 || t.fallback != nil || len(t.expressions) > 0) {
		return nil, errors.New("it has both a linkMergeSlash and other links")
	}
	if outer := t.root.nestingLink(); outer != nil && !nested {
		return nil, fmt.Errorf("%s has links beneath it, and nested mount points are switched off", outer.key)
	}
	return t, nil
}

func (t *table) add(l *link) error {
	switch kind, rest, _ := strings.Cut(l.key, "."); {
	case l.key == "linkFallback":
		t.fallback = l
	case l.key == "linkMergeSlash":
		t.root.link = l
	case l.key == "homedir", l.key == "name.key": // the second names the default table
	case kind == "link":
		return t.mount(rest, l)
	case kind == "linkMerge":
		l.unsupported = kind
		return t.mount(rest, l)
	case kind == "linkNfly":
		_, point, _ := strings.Cut(rest, ".") // after its options
		l.unsupported = kind
		return t.mount(point, l)
	case kind == "linkRegex":
		if _, after, hasOptions := strings.Cut(rest, "#."); hasOptions {
			rest = after
		}
		expression, err := regexp.Compile(rest)
		t.expressions = append(t.expressions, func(name string) bool { return err != nil || expression.MatchString(name) })
	default:
		return errors.New("it is no kind of link")
	}
	return nil
}

func (t *table) mount(point string, l *link) error {
	if point = path.Clean(point); !path.IsAbs(point) || point == "/" {
		return errors.New("a mount point is an absolute path, and for / there is linkMergeSlash")
	}
	at := t.root
	for step := range strings.SplitSeq(point[1:], "/") {
		if at.children == nil {
			at.children = map[string]*directory{}
		}
		if at.children[step] == nil {
			at.children[step] = &directory{}
		}
		at = at.children[step]
	}
	if at.link != nil {
		return fmt.Errorf("%s mounts the same path", at.link.key)
	}
	at.link = l
	return nil
}

// nestingLink returns a link that has others beneath it, or nil.
func (d *directory) nestingLink() *link {
	if d.link != nil && len(d.children) > 0 {
		return d.link
	}
	for _, name := range slices.Sorted(maps.Keys(d.children)) {
		if outer := d.children[name].nestingLink(); outer != nil {
			return outer
		}
	}
	return nil
}

package profile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"bobbin/adapters/siteconf"
)

// maxIncludes bounds files that include one another.
const maxIncludes = 8

// relation is one value, under the names of its section, subsections and tag.
type relation struct {
	path  []string
	value string
	where string
}

type relations []relation

// all returns the relations at a path, in the order of the files.
func (rs relations) all(path ...string) (found relations) {
	for _, r := range rs {
		if slices.Equal(r.path, path) {
			found = append(found, r)
		}
	}
	return found
}

var (
	directive = regexp.MustCompile(`^(include|includedir|module)\s+(\S.*)$`)
	section   = regexp.MustCompile(`^\[([^\]]+)\]\*?$`)
	// MIT passes over editors' backups and packages' leftovers.
	includable = regexp.MustCompile(`^([[:alnum:]_-]+|[^.].*\.conf)$`)
)

type parser struct {
	found relations
	depth int
	scope []string
	// pending is a tag without a value, whose brace may be on the next line.
	pending string
}

func parseFile(name string, depth int) (relations, error) {
	if depth > maxIncludes {
		return nil, fmt.Errorf("%s is included in a loop", name)
	}
	text, err := siteconf.ReadText(name)
	if err != nil {
		return nil, err
	}
	p := parser{depth: depth}
	for i, line := range strings.Split(lineEnds.Replace(string(text)), "\n") {
		where := fmt.Sprintf("%s:%d", name, i+1)
		if err := p.line(strings.TrimSpace(line), where); err != nil {
			return nil, fmt.Errorf("%s: %w", where, err)
		}
	}
	if len(p.scope) > 1 {
		return nil, fmt.Errorf("%s: the brace after %s is never closed", name, p.scope[len(p.scope)-1])
	}
	return p.found, nil
}

func (p *parser) line(line, where string) error {
	if line == "" || line[0] == '#' || line[0] == ';' {
		return nil
	}
	pending := p.pending
	p.pending = ""
	if parts := directive.FindStringSubmatch(line); parts != nil && parts[2][0] != '=' {
		return p.include(parts[1], parts[2])
	}
	switch header := section.FindStringSubmatch(line); {
	case header != nil && len(p.scope) > 1:
		return errors.New("a section begins inside braces")
	case header != nil:
		p.scope = []string{header[1]}
	case len(p.scope) == 0: // MIT ignores what precedes the first section
	case line == "{" && pending != "":
		p.scope = append(p.scope, pending)
	case line[0] == '}' && len(p.scope) == 1:
		return errors.New("a brace closes nothing")
	case line[0] == '}':
		p.scope = p.scope[:len(p.scope)-1]
	default:
		return p.relation(line, where)
	}
	return nil
}

func (p *parser) relation(line, where string) error {
	tag, value, found := strings.Cut(line, "=")
	tag, value = strings.TrimSuffix(strings.TrimSpace(tag), "*"), strings.TrimSpace(value)
	switch {
	case !found || tag == "":
		return errors.New("want NAME = VALUE")
	case value == "":
		p.pending = tag
	case value == "{":
		p.scope = append(p.scope, tag)
	default:
		if quoted, ok := strings.CutPrefix(value, `"`); ok {
			value, _, _ = strings.Cut(quoted, `"`)
		}
		p.found = append(p.found, relation{path: append(slices.Clone(p.scope), tag), value: value, where: where})
	}
	return nil
}

func (p *parser) include(kind, name string) error {
	names := []string{name}
	switch kind {
	case "module":
		return errors.New("a profile from a module cannot be read")
	case "includedir":
		entries, err := os.ReadDir(name)
		if err != nil {
			return err
		}
		names = nil
		for _, entry := range entries {
			if includable.MatchString(entry.Name()) && !entry.IsDir() {
				names = append(names, filepath.Join(name, entry.Name()))
			}
		}
	}
	for _, name := range names {
		included, err := parseFile(name, p.depth+1)
		if err != nil {
			return err
		}
		p.found = append(p.found, included...)
	}
	return nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

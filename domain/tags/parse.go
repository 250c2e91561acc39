package tags

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	usersKey   = "users"
	groupsKey  = "groups"
	defaultKey = "default-network-tag-id"
	nameKey    = "name"
	tagKey     = "network-tag-id"
)

// parser notes every mistake, so that all are reported at once.
type parser struct {
	text
	mistakes []error
	warnings []string
}

// Parse reads a mapping file: JSON in UTF-8 or UTF-16, which may have comments and trailing commas.
// Each mistake and each warning begins with the file's name, a line and a column.
func Parse(file string, content []byte) (mapping Mapping, warnings []string, err error) {
	p := &parser{text: decode(file, content)}
	root, err := p.value()
	if err != nil {
		return Mapping{}, nil, err
	}
	if fields := p.fields(root, usersKey, groupsKey, defaultKey); fields != nil {
		mapping = Mapping{Users: p.rules(fields[usersKey], ByUser), Groups: p.rules(fields[groupsKey], ByGroup)}
		if v := p.required(root, fields, defaultKey); v != nil {
			mapping.Default = Rule{Tag: p.tag(v), Line: p.line(v.offset)}
		}
	}
	if len(p.mistakes) > 0 {
		return Mapping{}, nil, errors.Join(p.mistakes...)
	}
	return mapping, p.warnings, nil
}

func (p *parser) fail(at *value, format string, args ...any) {
	const most = 20
	if len(p.mistakes) < most {
		p.mistakes = append(p.mistakes, errors.New(p.at(at.offset, format, args...)))
	}
}

func (p *parser) warn(at *value, format string, args ...any) {
	p.warnings = append(p.warnings, p.at(at.offset, format, args...))
}

// remark matches the keys under which people keep comments in plain JSON.
var remark = regexp.MustCompile(`^([_#$/].*|comments?|description)$`)

// fields refuses a key that it does not know, since a misspelt one would give its users a looser tag.
func (p *parser) fields(object value, known ...string) map[string]*value {
	if object.token != json.Delim('{') {
		p.fail(&object, `expected an object with "%s"`, strings.Join(known, `", "`))
		return nil
	}
	fields := map[string]*value{}
	for pair := range slices.Chunk(object.items, 2) {
		switch key := strings.ToLower(trim(pair[0].token.(string))); {
		case remark.MatchString(key):
		case !slices.Contains(known, key):
			p.fail(&pair[0], `unknown key %q; the keys here are "%s"`, pair[0].token, strings.Join(known, `", "`))
		case fields[key] != nil:
			p.fail(&pair[0], "%q is given twice, first on line %d", key, p.line(fields[key].offset))
		default:
			fields[key] = &pair[1]
		}
	}
	return fields
}

func (p *parser) required(object value, fields map[string]*value, key string) *value {
	if fields[key] == nil {
		p.fail(&object, "this object lacks %q", key)
	}
	return fields[key]
}

func (p *parser) rules(list *value, kind Kind) (rules []Rule) {
	if list == nil || list.token == nil {
		return nil
	}
	if list.token != json.Delim('[') {
		p.fail(list, `expected a list, as in [{"%s": "...", "%s": "0x10000001"}]`, nameKey, tagKey)
		return nil
	}
	first := map[string]Rule{}
	for _, item := range list.items {
		for _, rule := range p.rule(item, kind) {
			if earlier, seen := first[rule.Name]; !seen {
				first[rule.Name], rules = rule, append(rules, rule)
			} else if earlier.Tag != rule.Tag {
				p.warn(&item, "the %s %q has the tag %s from line %d, so this one is ignored", kind, rule.Name, earlier.Tag, earlier.Line)
			}
		}
	}
	return rules
}

// rule returns one for each name of an entry.
func (p *parser) rule(item value, kind Kind) (rules []Rule) {
	fields := p.fields(item, nameKey, tagKey)
	if fields == nil {
		return nil
	}
	names, id := p.required(item, fields, nameKey), p.required(item, fields, tagKey)
	if names == nil || id == nil {
		return nil
	}
	tag := p.tag(id)
	list, _ := names.token.(string)
	for name := range strings.SplitSeq(list, ",") {
		if name = trim(name); name != "" {
			p.checkName(names, name)
			rules = append(rules, Rule{Name: name, Tag: tag, Line: p.line(names.offset)})
		}
	}
	if len(rules) == 0 {
		p.fail(names, `expected a name in double quotes, or several, as in "alice,bob"`)
	} else if len(rules) > 1 && kind == ByGroup {
		p.warn(names, "these are %d groups; Hadoop's NodeManager would take them for one", len(rules))
	}
	return rules
}

// splitAccent matches a letter whose accent is a character of its own, as some editors save it.
var splitAccent = regexp.MustCompile(`[\x{0300}-\x{036f}]`)

// checkName finds names that look right and would match nobody.
func (p *parser) checkName(at *value, name string) {
	if strings.ContainsFunc(name, unicode.IsControl) {
		p.fail(at, "the name %q has a control character; separate names with commas, and write a backslash twice", name)
	} else if splitAccent.MatchString(name) {
		p.warn(at, "the name %+q has a separate accent, and does not match the same name with a composed letter", name)
	}
}

var hadoopsTag = regexp.MustCompile(`^0x[0-9]{8}$`)

func (p *parser) tag(v *value) (tag Tag) {
	id, isText := v.token.(string)
	switch err := tag.UnmarshalText([]byte(trim(id))); {
	case !isText:
		p.fail(v, `expected a tag in double quotes, as in "0x10000001"`)
	case err != nil:
		p.fail(v, "%v", err)
	case tag == 0:
		p.fail(v, "the tag cannot be zero, which is what untagged traffic has")
	case !hadoopsTag.MatchString(id):
		p.warn(v, "Hadoop's NodeManager would refuse %q, since it takes only 0x and eight decimal digits", id)
	}
	return tag
}

func trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

// Package firewall writes starter rules that sort traffic by its tag, and enforce nothing.
package firewall

import (
	"fmt"
	"strings"
	"unicode"

	"bobbin/adapters/linux"
	"bobbin/domain/tags"
)

// Format returns the text of a file that one firewall loads.
type Format func(mapping tags.Mapping, matches []linux.TagMatch) (string, error)

const preamble = `# Starter rules for Bobbin's network tags. They only count packets: add your policy to each tag's chain.
# A container can ask a willing neighbour with a looser tag to relay its traffic, so restrict what they may serve too.
`

// sheet is a file of rules being written.
type sheet struct {
	strings.Builder
	// holders describes who has each tag.
	holders map[tags.Tag][]string
}

func newSheet(mapping tags.Mapping, matches []linux.TagMatch) (*sheet, error) {
	for _, match := range matches {
		if strings.ContainsFunc(match.Dir, func(r rune) bool { return r == '"' || unicode.IsControl(r) }) {
			return nil, fmt.Errorf("no firewall rule can name the cgroup %q; choose another bobbin.cgroup.root", match.Dir)
		}
	}
	s := &sheet{holders: map[tags.Tag][]string{}}
	note := func(kind tags.Kind, rules []tags.Rule) {
		for _, rule := range rules {
			// Quoted, a name cannot end its comment. Cut, it cannot overflow into iptables-restore's next line.
			s.holders[rule.Tag] = append(s.holders[rule.Tag], fmt.Sprintf("the %s %+.200q", kind, rule.Name))
		}
	}
	note(tags.ByUser, mapping.Users)
	note(tags.ByGroup, mapping.Groups)
	s.holders[mapping.Default.Tag] = append(s.holders[mapping.Default.Tag], "everyone else")
	s.WriteString(preamble)
	if len(matches) > 0 && matches[0].Path != "" {
		s.line("# Rules that name cgroups outlast a restart of Bobbin; after a boot, load them once it has started.")
	}
	return s, nil
}

func (s *sheet) line(format string, args ...any) { fmt.Fprintf(s, format+"\n", args...) }

func (s *sheet) describe(indent string, tag tags.Tag) {
	for _, holder := range s.holders[tag] {
		s.line("%s# For %s", indent, holder)
	}
}

// rule comments out one that could not be loaded.
func (s *sheet) rule(indent string, missing bool, text string) {
	if missing {
		text = "# No such cgroup yet: " + text
	}
	s.line("%s%s", indent, text)
}

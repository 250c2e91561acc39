package script

import (
	"strings"

	"bobbin/domain/tags"
)

// Tags replaces a node's mapping file. Without a mapping, the file is broken.
type Tags struct {
	Node    int
	Mapping *tags.Mapping
}

func readTags(l *line) Action {
	step := Tags{Node: l.on()}
	if !l.flag("broken", false) {
		step.Mapping = &tags.Mapping{
			Users: l.tagRules("users"), Groups: l.tagRules("groups"), Default: tags.Rule{Tag: tags.Tag(l.number("default", 1, 1, maxCount))},
		}
	}
	return step
}

// tagRules reads a list such as alice:2,bob:3.
func (l *line) tagRules(key string) (rules []tags.Rule) {
	for _, item := range l.list(key) {
		name, tag, _ := strings.Cut(item, ":")
		rules = append(rules, tags.Rule{Name: name, Tag: tags.Tag(l.between(1, maxCount)("the tag after "+name+":", tag))})
	}
	return rules
}

func readMember(l *line) Action {
	l.beforeSteps()
	l.scenario.Members[l.word("a user")] = l.list("groups")
	return nil
}

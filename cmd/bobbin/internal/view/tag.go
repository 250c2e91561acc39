package view

import "bobbin/domain/tags"

type tag struct {
	Tag  tags.Tag `json:"tag"`
	User string   `json:"user"`
	// Groups is empty if the choice did not depend on them.
	Groups []string  `json:"groups"`
	Rule   tags.Kind `json:"rule"`
	Name   string    `json:"name,omitempty"`
	Line   int       `json:"line"`

	choice tags.Choice
}

// Tag shows a submitter's tag, first on its line.
func Tag(user string, groups []string, choice tags.Choice) View {
	return tag{Tag: choice.Tag, User: user, Groups: append([]string{}, groups...), Rule: choice.Kind, Name: choice.Name, Line: choice.Line, choice: choice}
}

func (v tag) render(p *page) { p.line("%s", v.choice) }

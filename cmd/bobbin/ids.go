package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"bobbin/adapters/control"
	"bobbin/domain"
	"bobbin/domain/inert"
	"bobbin/domain/shortid"
)

const aboutIDs = `An id can be cut to its last numbers: 7_1_2, or just 2 if that is clear, stands for
container_1767225600000_0007_01_000002.`

// resolve returns the one container or application that a text means. A kind that is not empty is the only one.
func (q *inquiry) resolve(command *cobra.Command, text string, kind domain.Kind) (domain.Subject, error) {
	if q.subject != (domain.Subject{}) {
		return q.subject, nil
	}
	if err := checkID(text, kind); err != nil {
		return q.subject, err
	}
	matches, err := put(command, q, control.Client.Find, control.Search{Text: strings.TrimSpace(text), Kind: kind})
	if err == nil {
		q.subject, err = chooseAmong(matches, text, "the node neither holds nor remembers")
	}
	return q.subject, err
}

func checkID(text string, kind domain.Kind) error {
	switch {
	case shortid.IsPlausible(strings.TrimSpace(text)):
		return nil
	case kind == domain.KindContainer:
		return usageError{fmt.Errorf("%q is not a container's id, or a part of one", text)}
	default:
		return usageError{fmt.Errorf("%q is not a container's id, an application's id, or a part of one", text)}
	}
}

// chooseAmong returns the only match, or an error with the candidates.
func chooseAmong(matches control.Matches, text, unknown string) (domain.Subject, error) {
	for _, match := range matches.Found {
		if matches.Total == 1 || match.Subject.String() == text {
			return match.Subject, nil
		}
	}
	switch {
	case matches.Total > 1:
		return domain.Subject{}, fmt.Errorf("%s could mean any of these:%s", text, candidates(matches.Found, matches.Total))
	case len(matches.Near) > 0:
		return domain.Subject{}, fmt.Errorf("%s %s, but there are these:%s", unknown, text, candidates(matches.Near, 0))
	default:
		return domain.Subject{}, fmt.Errorf("%s %s", unknown, text)
	}
}

// candidates counts those that it leaves out, if it knows the total.
func candidates(matches []control.Match, total int) string {
	const most = 10
	var list strings.Builder
	for _, match := range matches[:min(len(matches), most)] {
		fmt.Fprintf(&list, "\n  %s  %s  %s", match.Subject, inert.Line(match.User), inert.Line(match.State))
	}
	if total > most {
		fmt.Fprintf(&list, "\n  and %d more", total-most)
	} else if len(matches) > most {
		list.WriteString("\n  and more")
	}
	return list.String()
}

// completeID offers what the node has or remembers. It leaves out users' names, which a shell would have to quote.
func (q *inquiry) completeID(kind domain.Kind) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) (ids []string, _ cobra.ShellCompDirective) {
		if len(args) == 0 {
			matches, _ := put(command, q, control.Client.Find, control.Search{Text: typed, Beginning: true, Kind: kind}) // without a node there is nothing to offer
			ids = completions(matches.Found)
		}
		return ids, cobra.ShellCompDirectiveNoFileComp
	}
}

func completions(matches []control.Match) (ids []string) {
	for _, match := range matches {
		ids = append(ids, cobra.CompletionWithDesc(match.Subject.String(), inert.Line(match.State)))
	}
	return ids
}

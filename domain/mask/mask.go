// Package mask hides what looks like a secret in a job's command, environment and output.
// It goes by names, so a secret that has no telling name stays.
package mask

import (
	"cmp"
	"slices"
	"strings"
)

// Sign takes the place of a secret.
const Sign = "<masked>"

const (
	// A shorter value would be found in all manner of text.
	shortestValue = 6
	mostValues    = 256
)

// Mask knows the secrets of one launch, and so hides them even where they stand without a name.
type Mask struct{ values *strings.Replacer }

// For returns the mask of a launch. Known has secrets that are in neither its environment nor its command.
func For(env map[string]string, command []string, known ...string) Mask {
	values := slices.Clone(known)
	note := func(value string) { values = append(values, value) }
	hideNamed(strings.Join(command, " "), note)
	for name, value := range env {
		if IsSecret(name) {
			note(value)
		} else {
			hideNamed(value, note)
		}
	}
	values = slices.DeleteFunc(values, func(value string) bool { return len(value) < shortestValue || strings.Contains(Sign, value) })
	if len(values) == 0 {
		return Mask{}
	}
	// Longest first, or one that begins another would leave the rest of that.
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	values = slices.Compact(values)
	var pairs []string
	for _, value := range values[:min(len(values), mostValues)] {
		pairs = append(pairs, value, Sign)
	}
	return Mask{values: strings.NewReplacer(pairs...)}
}

// Text hides the launch's secrets, and any value that has a secret's name.
func (m Mask) Text(text string) string {
	if m.values != nil {
		text = m.values.Replace(text)
	}
	return hideNamed(text, func(string) {})
}

// Environment returns a copy in which secrets are hidden.
func (m Mask) Environment(env map[string]string) map[string]string {
	masked := make(map[string]string, len(env))
	for name, value := range env {
		if value != "" && IsSecret(name) {
			masked[name] = Sign
		} else {
			masked[name] = m.Text(value)
		}
	}
	return masked
}

// Words is [Mask.Text] for a command in which an option and its value may be two words.
func (m Mask) Words(words []string) []string {
	masked := make([]string, len(words))
	for i, word := range words {
		if i > 0 && isSecretOption(words[i-1]) && !strings.HasPrefix(word, "-") {
			masked[i] = Sign
		} else {
			masked[i] = m.Text(word)
		}
	}
	return masked
}

func isSecretOption(word string) bool {
	return strings.HasPrefix(word, "-") && nameEnd(word, 0) == len(word) && IsSecret(word)
}

package finished

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"bobbin/adapters/internal/tokenfile"
	"bobbin/domain"
	"bobbin/domain/mask"
	"bobbin/ports"
)

// These bound a record.
const (
	lineBytes        = 300
	textBytes        = 16 << 10
	valueBytes       = 4 << 10
	environmentBytes = 32 << 10
	resourceBytes    = 32 << 10
)

// Draft is a record whose text has yet to be masked and cut, which is too much work for the core's thread.
type Draft struct {
	Record
	// Outcome is nil while it has not ended. Launch is nil if the node no longer has it.
	Outcome   *domain.Outcome
	Stderr    string
	Launch    *ports.LaunchContext
	Requested []domain.ResourceRequest
}

// Finish returns a record that is fit to store and to show.
func (d *Draft) Finish() *Record {
	r, launch := d.Record, cmp.Or(d.Launch, &ports.LaunchContext{})
	words := launch.Commands
	if len(launch.Argv) > 0 {
		words = launch.Argv
	}
	m := mask.For(launch.Env, words, secretKeys(launch)...)
	if len(launch.Argv) > 0 {
		r.Detail.Command = head(quoted(m.Words(words)), textBytes)
	} else {
		r.Detail.Command = head(m.Text(strings.Join(words, " ")), textBytes)
	}
	r.Detail.addEnvironment(m.Environment(launch.Env))
	r.Detail.addResources(m, d.Requested)
	r.Detail.Story = slices.Clone(r.Detail.Story)
	for i, step := range r.Detail.Story {
		r.Detail.Story[i].Detail = head(m.Text(step.Detail), lineBytes)
	}
	if d.Outcome != nil {
		r.addOutcome(m, d.Outcome, strings.ToValidUTF8(strings.TrimSpace(d.Stderr), "?")) // as the core has it
	}
	return &r
}

// secretKeys returns those that a job might print, such as a key store's password.
func secretKeys(launch *ports.LaunchContext) (keys []string) {
	secrets, _ := tokenfile.Secrets(launch.Credentials) // a start whose credentials cannot be read is refused
	for _, key := range secrets {
		if len(key) <= valueBytes {
			keys = append(keys, string(key))
		}
	}
	return keys
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// quoted writes arguments as one would type them.
func quoted(words []string) string {
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

func (d *Detail) addEnvironment(env map[string]string) {
	room := environmentBytes
	for _, name := range slices.Sorted(maps.Keys(env)) {
		variable := head(name+"="+env[name], valueBytes)
		if room -= len(variable); room < 0 {
			break
		}
		d.Environment = append(d.Environment, variable)
	}
	d.MoreVariables = len(env) - len(d.Environment)
}

func (d *Detail) addResources(m mask.Mask, requests []domain.ResourceRequest) {
	const overhead = 64
	room := resourceBytes
	for _, request := range requests {
		resource := Resource{
			Link: head(request.Link, lineBytes), Source: head(m.Text(request.Source.String()), valueBytes),
			Type: request.Source.Type, Visibility: request.Visibility,
		}
		if room -= len(resource.Link) + len(resource.Source) + overhead; room < 0 {
			break
		}
		d.Resources = append(d.Resources, resource)
	}
	d.MoreResources = len(requests) - len(d.Resources)
}

func (r *Record) addOutcome(m mask.Mask, outcome *domain.Outcome, stderr string) {
	diagnostics := outcome.Diagnostics
	if stderr != "" {
		diagnostics, r.Detail.Quoted = strings.CutSuffix(diagnostics, "\n"+stderr)
	}
	diagnostics, stderr = m.Text(diagnostics), m.Text(stderr)
	r.Detail.Diagnostics, r.Detail.ErrorOutput = head(diagnostics, textBytes), tail(stderr, textBytes)
	cause, _, _ := strings.Cut(diagnostics, "\n")
	r.Summary.Ending, r.Summary.Status, r.Summary.Cause = outcome.Status.Ending(), outcome.Status, head(cause, 2*lineBytes)
	if outcome.CommandFailed { // or else the node knows better than the command
		r.Summary.LastWords = head(lastWords(r.Detail.ErrorOutput), lineBytes)
	}
}

// lastWords passes over the frames of a stack trace, which are indented.
func lastWords(stderr string) string {
	for _, line := range slices.Backward(strings.Split(stderr, "\n")) {
		if line != "" && line[0] != ' ' && line[0] != '\t' {
			return line
		}
	}
	return ""
}

const ellipsis = "..."

func head(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + ellipsis
}

func tail(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return ellipsis + strings.ToValidUTF8(text[len(text)-most:], "")
}

package workload

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"bobbin/adapters/siteconf"
)

const maxContainers, maxMistakes = 10_000, 20

// Load reads a workload file, which is YAML or JSON. Relative sources are beside it.
func Load(name string) ([]Application, error) {
	content, err := siteconf.ReadText(name)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(name))
	if err != nil {
		return nil, err
	}
	f := &file{name: name, dir: dir}
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, syntaxError(name, string(content), err)
		}
		f.readDocument(document.Content[0])
	}
	if len(f.mistakes) == 0 && len(f.applications) == 0 {
		return nil, fmt.Errorf(`%s: it has no application; list them under "applications:"`, name)
	}
	return f.applications, errors.Join(f.mistakes...)
}

// file walks YAML's nodes itself, so that every mistake has a line, and "user: no" or "user: 007" stays as typed.
type file struct {
	name, dir    string
	applications []Application
	mistakes     []error // the first of the complaints
	complaints   int
}

func (f *file) complain(at *yaml.Node, format string, args ...any) {
	f.complaints++
	if f.complaints <= maxMistakes {
		f.mistakes = append(f.mistakes, fmt.Errorf("%s:%d: %s", f.name, at.Line, fmt.Sprintf(format, args...)))
	}
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node == nil || node.Tag == "!!null" }

// mapping returns the values by key. With no allowed keys, any is.
func (f *file) mapping(node *yaml.Node, what string, allowed ...string) map[string]*yaml.Node {
	values := map[string]*yaml.Node{}
	if isNull(node) {
		return values
	}
	var decoded map[string]yaml.Node // the library applies merge keys, and finds duplicates
	if err := node.Decode(&decoded); resolve(node).Kind != yaml.MappingNode {
		f.complain(node, "%s must be a mapping of the form key: value", what)
	} else if err != nil {
		f.complain(node, "%s", strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: unmarshal errors:")), " "))
	}
	for _, key := range slices.Sorted(maps.Keys(decoded)) {
		value := decoded[key]
		if len(allowed) > 0 && !slices.Contains(allowed, key) {
			f.complain(keyNode(node, key), "unknown key %q in %s, which can have %s", key, what, strings.Join(allowed, ", "))
		}
		values[key] = resolve(&value)
	}
	return values
}

// keyNode returns where a key is written, or the mapping itself for a key that was merged in.
func keyNode(mapping *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(resolve(mapping).Content, 2) {
		if pair[0].Value == key {
			return pair[0]
		}
	}
	return mapping
}

func (f *file) text(node *yaml.Node, what string) string {
	if node == nil {
		return ""
	}
	if node = resolve(node); node.Kind != yaml.ScalarNode {
		f.complain(node, "%s must be text; put it in quotes if it has a colon or a bracket", what)
	}
	if tag := node.Tag; node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(tag, "!!") {
		f.complain(node, "YAML takes the %s in front of %s for a tag, and drops it; use quotes", tag, what)
	}
	return node.Value
}

// texts takes a lone text as a list of one.
func (f *file) texts(node *yaml.Node, what string) []string {
	if isNull(node) {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		return []string{f.text(node, what)}
	}
	var all []string
	for _, item := range node.Content {
		all = append(all, f.text(item, "each item of "+what))
	}
	return all
}

func (f *file) readDocument(root *yaml.Node) {
	list := f.mapping(root, "a workload", "applications")["applications"]
	if isNull(list) {
		return
	}
	if list.Kind != yaml.SequenceNode {
		f.complain(list, `"applications" must be a list, with a dash before each`)
		return
	}
	for _, item := range list.Content {
		f.readApplication(item)
	}
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func (f *file) readApplication(node *yaml.Node) {
	before := f.complaints
	keys := f.mapping(node, "an application", "user", "command", "name", "containers", "files", "archives", "env", "memory", "vcores", "gpus", "image")
	command := Command{
		User: f.text(keys["user"], "user"), Argv: f.texts(keys["command"], "command"),
		Files: f.texts(keys["files"], "files"), Archives: f.texts(keys["archives"], "archives"), Env: map[string]string{},
		Image: f.text(keys["image"], "image"),
	}
	var err error
	if command.Capacity, err = ParseCapacity(f.text(keys["memory"], "memory"), f.text(keys["vcores"], "vcores"), f.text(keys["gpus"], "gpus")); err != nil {
		f.complain(node, "%v", err)
	}
	variables := f.mapping(keys["env"], "env")
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if !variableName.MatchString(name) {
			f.complain(variables[name], "%q cannot be the name of an environment variable", name)
		}
		command.Env[name] = f.text(variables[name], "the value of "+name)
	}
	switch {
	case f.complaints > before:
		return
	case command.User != "" && command.Image != "" && len(command.Argv) == 0: // the image has its own
	case command.User == "" || len(command.Argv) == 0 || command.Argv[0] == "":
		f.complain(node, `an application needs a "user" and a "command"`)
		return
	case keys["command"].Kind == yaml.ScalarNode && command.Image != "": // which may have no bash
		command.Argv = []string{"/bin/sh", "-c", command.Argv[0]}
	case keys["command"].Kind == yaml.ScalarNode:
		command.Argv = []string{"/bin/bash", "-c", command.Argv[0]}
	}
	app, err := command.Application(f.dir)
	if err != nil {
		f.complain(node, "%v", err)
	}
	if name := f.text(keys["name"], "name"); name != "" {
		app.Name = name
	}
	if count := keys["containers"]; count != nil {
		if app.Containers, err = strconv.Atoi(count.Value); err != nil || app.Containers < 1 || app.Containers > maxContainers {
			f.complain(count, "containers must be a whole number from 1 to %d, not %q", maxContainers, count.Value)
		}
	}
	f.applications = append(f.applications, app)
}

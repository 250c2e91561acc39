package cli

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// planted has mistakes of each kind, and the test must find just those.
const planted = "Try `bobbin config chek`, and `sudo bobbin stats`, which have `--jsno`.\n\n" +
	"```sh\nbobbin doctor \\\n  --keytab k -D bobbin.pool.uid-rang=1 -Dyarn.acl.enabled=true\ncurl worker1:8042/healthy\n```\n\n" +
	"`yarn.nodemanager.log-dir`, `resource.memory-mb` and `/ws/v1/node/apps[/ID/logs]`.\n\n" +
	"| Key | Means |\n|---|---|\n| `max.conections` | |\n\n" +
	"| Route | Gives |\n|---|---|\n| `/node/pool`, `/metric` | |\n\n" +
	"| Command | Does |\n|---|---|\n| `mknod PATH` | |\n"

func TestAllThatTheManualShowsExists(t *testing.T) {
	h := anyHost(t)
	host, _, _ := strings.Cut(strings.TrimPrefix(h.loopbackOfItsOwn(), "-Dyarn.nodemanager.address="), ":")
	p := &product{t: t, commands: map[string]help{}, keys: learnKeys(t, h), web: "http://" + host + ":28042"}
	p.readHelp(h, "")
	warden, _ := h.startServe("-Dyarn.nodemanager.webapp.address=" + host + ":28042")
	defer warden.stop()

	want := []string{
		"the command bobbin config chek", "the command bobbin stats", "the command mknod", "the flag --jsno", "the flag --keytab of bobbin doctor",
		"the key bobbin.pool.uid-rang", "the key max.conections", "the key resource.memory-mb", "the key yarn.acl.enabled", "the key yarn.nodemanager.log-dir",
		"the route /healthy", "the route /metric", "the route /ws/v1/node/apps/ID/logs",
	}
	if got := p.lacks(planted); !slices.Equal(got, want) {
		t.Errorf("of the planted mistakes, the test finds\n%q, want\n%q", got, want)
	}
	pages, err := filepath.Glob("../../../docs/*/*.md")
	must(t, err)
	for _, file := range append(pages, "../../../docs/changelog.md", "../../../README.md") {
		page, err := os.ReadFile(file)
		must(t, err)
		for _, thing := range p.lacks(string(page)) {
			t.Errorf("%s shows %s, which does not exist", filepath.Base(file), thing)
		}
	}
}

// product is what the binary says of itself.
type product struct {
	t *testing.T
	// commands are by their words after "bobbin", each with a space before it.
	commands map[string]help
	keys     *knownKeys
	web      string
}

type help struct{ subcommands, flags []string }

var (
	listedCommand = regexp.MustCompile(`(?m)^  (\w[\w-]*) `)
	listedFlag    = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)`)
)

func (p *product) readHelp(h *host, command string) {
	text := h.bobbin(append(strings.Fields(command), "--help")...).wantStatus(0).stdout
	var found help
	_, list, _ := strings.Cut(text, "Available Commands:\n")
	list, _, _ = strings.Cut(list, "\n\n")
	for _, match := range listedCommand.FindAllStringSubmatch(list, -1) {
		found.subcommands = append(found.subcommands, match[1])
		p.readHelp(h, command+" "+match[1])
	}
	_, list, _ = strings.Cut(text, "Flags:\n")
	for _, match := range listedFlag.FindAllStringSubmatch(list, -1) {
		found.flags = append(found.flags, match[1], match[2])
	}
	p.commands[command] = found
}

// lacks returns, in order, what a page shows and the product does not have.
func (p *product) lacks(page string) (things []string) {
	c := claimsOf(page, p.keys.nodeTopics)
	for _, words := range c.calls {
		things = append(things, p.lacksInCall(words)...)
	}
	for _, name := range c.commands {
		if !p.anyCommand(func(h help) bool { return slices.Contains(h.subcommands, name) }) {
			things = append(things, "the command "+name)
		}
	}
	for _, flag := range c.flags {
		if !p.anyCommand(func(h help) bool { return slices.Contains(h.flags, flag) }) {
			things = append(things, "the flag "+flag)
		}
	}
	for _, key := range p.keys.lacks(c) {
		things = append(things, "the key "+key)
	}
	for _, path := range c.routes {
		if !p.answers(path) {
			things = append(things, "the route "+path)
		}
	}
	slices.Sort(things)
	return slices.Compact(things)
}

func (p *product) anyCommand(has func(help) bool) bool {
	for _, command := range p.commands {
		if has(command) {
			return true
		}
	}
	return false
}

var (
	commandWord = regexp.MustCompile(`^[a-z][a-z-]*$`)
	flagWord    = regexp.MustCompile(`^\[?(-D|--?[a-zA-Z][\w-]*)`)
)

func (p *product) lacksInCall(words []string) (things []string) {
	command := ""
	for ; len(words) > 0 && commandWord.MatchString(words[0]) && p.commands[command].subcommands != nil; words = words[1:] {
		command += " " + words[0]
		if _, found := p.commands[command]; !found {
			return []string{"the command bobbin" + command}
		}
	}
	for _, word := range words {
		if word == "--" {
			break
		}
		// The registry's commands also take a long flag with one dash, as Hadoop's do.
		flags := p.commands[command].flags
		if match := flagWord.FindStringSubmatch(word); match != nil && !slices.Contains(flags, match[1]) && !slices.Contains(flags, "-"+match[1]) {
			things = append(things, fmt.Sprintf("the flag %s of bobbin%s", match[1], command))
		}
	}
	return things
}

// answers tells a route that knows no such id from one that is not there.
func (p *product) answers(path string) bool {
	request, err := http.NewRequestWithContext(p.t.Context(), http.MethodGet, p.web+path, nil)
	must(p.t, err)
	response, err := http.DefaultClient.Do(request)
	must(p.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(p.t, err)
	return !strings.Contains(string(body), "This node has nothing at the path")
}

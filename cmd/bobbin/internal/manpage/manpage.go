// Package manpage writes one manual page for a whole tree of commands, from their help.
package manpage

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Section is a list of terms that follows the commands.
type Section struct {
	Title string
	// Terms has a name and its meaning in each pair.
	Terms [][2]string
}

// Roff returns the page. It has no date, so that a build can be repeated.
func Roff(root *cobra.Command, sections ...Section) string {
	p := &page{}
	p.request(`TH %s 1 "" "%s" "User Commands"`, strings.ToUpper(root.Name()), root.Name())
	p.request("nh")
	p.request("ad l")
	p.request("SH NAME")
	p.text(root.Name() + " - " + root.Short)
	p.request("SH SYNOPSIS")
	p.request("B %s", root.Name())
	p.text("COMMAND [flags] [ARG...]")
	p.request("SH DESCRIPTION")
	p.prose(root.Long)
	p.request("SH OPTIONS")
	p.flags(root.PersistentFlags())
	p.request("SH COMMANDS")
	p.commandsBeneath(root)
	for _, section := range sections {
		p.request("SH %s", strings.ToUpper(section.Title))
		for _, term := range section.Terms {
			p.term(term[0], term[1])
		}
	}
	return p.String()
}

type page struct{ strings.Builder }

// Plain quotes and hyphens would be typeset, and then could not be pasted into a shell.
var escaper = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, `"`, `\(dq`, "~", `\(ti`, "^", `\(ha`)

func (p *page) request(format string, args ...any) { fmt.Fprintf(p, "."+format+"\n", args...) }

func (p *page) text(line string) {
	if strings.HasPrefix(line, ".") {
		p.WriteString(`\&`)
	}
	p.WriteString(escaper.Replace(line) + "\n")
}

// prose fills paragraphs, but keeps the lines of one that is indented.
func (p *page) prose(text string) {
	for i, paragraph := range strings.Split(strings.Trim(text, "\n"), "\n\n") {
		if i > 0 {
			p.request("PP")
		}
		if strings.HasPrefix(paragraph, " ") || strings.Contains(paragraph, "\n ") {
			p.verbatim(paragraph)
		} else {
			p.text(strings.ReplaceAll(paragraph, "\n", " "))
		}
	}
}

func (p *page) verbatim(text string) {
	p.request("EX")
	for line := range strings.SplitSeq(text, "\n") {
		p.text(line)
	}
	p.request("EE")
}

func (p *page) term(name, meaning string) {
	p.request("TP")
	p.request(`B "%s"`, escaper.Replace(name))
	p.text(meaning)
}

func (p *page) flags(set *pflag.FlagSet) {
	set.VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden || flag.Name == "help" {
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		p.term(name, usage)
	})
}

func (p *page) commandsBeneath(parent *cobra.Command) {
	for _, command := range parent.Commands() {
		if !command.IsAvailableCommand() {
			continue
		}
		p.request(`SS "%s"`, escaper.Replace(parent.CommandPath()+" "+command.Use))
		p.prose(command.Short + ".\n\n" + command.Long)
		p.flags(command.LocalFlags())
		if !command.HasSubCommands() {
			p.request("PP")
			p.verbatim(command.Example)
		}
		p.commandsBeneath(command)
	}
}

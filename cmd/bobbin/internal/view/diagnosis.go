package view

import (
	"strings"

	"github.com/dustin/go-humanize/english"

	"bobbin/cmd/bobbin/internal/doctor"
)

// Diagnosis is what "bobbin doctor" has found.
type Diagnosis struct {
	Findings []doctor.Finding `json:"findings"`
}

// NewDiagnosis puts the faults last, where a terminal keeps them in sight.
func NewDiagnosis(findings []doctor.Finding) Diagnosis {
	d := Diagnosis{Findings: []doctor.Finding{}}
	for _, level := range []doctor.Level{doctor.Sound, doctor.Warning, doctor.Fault} {
		for _, finding := range findings {
			if finding.Level == level {
				d.Findings = append(d.Findings, finding)
			}
		}
	}
	return d
}

func (d Diagnosis) render(p *page) {
	var sound [][]string
	count := map[doctor.Level]int{}
	for _, f := range d.Findings {
		count[f.Level]++
		if f.Level == doctor.Sound {
			sound = append(sound, []string{"ok", f.Topic, f.Text})
		}
	}
	p.table(sound)
	for _, f := range d.Findings[len(sound):] {
		p.gap()
		// Only a fault's list of causes has an indented line, so a user's line end stays visible.
		for i, line := range strings.Split(string(f.Level)+": "+f.Text, "\n  ") {
			p.line("%s%s", strings.Repeat("  ", min(i, 1)), line)
		}
		if f.Remedy != "" {
			p.line("  remedy: %s", f.Remedy)
		}
		if f.Run != "" {
			p.line("  run: %s", f.Run)
		}
	}
	p.gap()
	p.line("%s, %s.", english.Plural(count[doctor.Fault], "fault", ""), english.Plural(count[doctor.Warning], "warning", ""))
}

// gap is a blank line, unless it would be the first.
func (p *page) gap() {
	if p.text.Len() > 0 {
		p.line("")
	}
}

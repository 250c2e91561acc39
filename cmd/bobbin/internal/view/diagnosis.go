package view

// Diagnosis is what "bobbin doctor" has found.
type Diagnosis struct {
	Faults   []string `json:"faults"`
	Warnings []string `json:"warnings"`
}

func (d Diagnosis) render(p *page) {
	for _, fault := range d.Faults {
		p.line("fault: %s", fault)
	}
	for _, warning := range d.Warnings {
		p.line("warning: %s", warning)
	}
	if len(d.Faults) == 0 {
		p.line("No setting would stop the node.")
	}
}

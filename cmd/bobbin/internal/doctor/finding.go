// Package doctor finds what would keep a node from working, and says how to mend it. It changes nothing.
package doctor

import "slices"

// Level is how much a finding matters.
type Level string

// A fault stops the node or its work. With a warning it does less than the settings ask.
const (
	Fault   Level = "fault"
	Warning Level = "warning"
	Sound   Level = "ok"
)

// Finding is the outcome of one check.
type Finding struct {
	Level Level  `json:"level"`
	Topic string `json:"topic"`
	Text  string `json:"text"`
	// Remedy is empty if the text says what to do. Run is a command for root that carries it out.
	Remedy string `json:"remedy,omitempty"`
	Run    string `json:"run,omitempty"`
}

// AnyFault reports whether a finding is one.
func AnyFault(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Level == Fault })
}

package core

import (
	"fmt"
	"strconv"
	"strings"

	"bobbin/domain"
)

func outcomeOf(e domain.Exit) domain.Outcome {
	switch {
	case e.Overrun != domain.Overrun{}:
		return domain.Outcome{Status: domain.ExitOverMemory, Diagnostics: explainOverrun(e.Overrun, "physical")}
	case e.Lost:
		return domain.Outcome{Status: domain.ExitLost, Diagnostics: "The container left no exit code: its parent shell was killed, or the host restarted."}
	case e.Code == 0:
		return domain.Outcome{}
	}
	cause := fmt.Sprint("Container exited with a non-zero exit code ", e.Code)
	if e.ProcessLimit > 0 {
		cause += fmt.Sprintf(", after it had reached its limit of %d processes and threads", e.ProcessLimit)
	}
	return domain.Outcome{Status: domain.ExitStatus(e.Code), Diagnostics: strings.TrimSpace(cause + ".\n" + e.Stderr), CommandFailed: true}
}

// conclude is settle for a reason of the node's own.
func (ct *container) conclude(c *Core, status domain.ExitStatus, why string) string {
	return ct.settle(c, domain.Outcome{Status: status, Diagnostics: why})
}

// settle fixes the outcome if there is none yet, and returns a line about the one that stands.
func (ct *container) settle(c *Core, outcome domain.Outcome) string {
	if ct.outcome == nil {
		outcome.Diagnostics = shorten(outcome.Diagnostics, c.config.MaxDiagnostics)
		ct.outcome = new(outcome)
	}
	if ct.outcome.Status == 0 {
		return "status 0"
	}
	return "status " + strconv.Itoa(int(ct.outcome.Status)) + ": " + ct.outcome.Redacted().Diagnostics
}

// shorten keeps the first line, which names the cause, and the end of the rest, where the telling output is.
func shorten(text string, limit int) string {
	if cause, rest, _ := strings.Cut(text, "\n"); limit > 0 && len(text) > limit {
		text = cause[:min(len(cause), limit)]
		if room := limit - len(cause) - 1; room > 0 {
			text += "\n" + rest[len(rest)-room:]
		}
	}
	return strings.ToValidUTF8(text, "?")
}

package domain

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

func (e Exit) outcome() (ExitStatus, string) {
	switch {
	case e.Overrun != Overrun{}:
		return ExitOverMemory, e.Overrun.explain("physical")
	case e.Lost:
		return ExitLost, "The container left no exit code: its parent shell was killed, or the host restarted."
	case e.Code == 0:
		return 0, ""
	case e.ProcessLimit > 0:
		return ExitStatus(e.Code), strings.TrimSpace(fmt.Sprintf(
			exitedWith+" %d, after it had reached its limit of %d processes and threads.\n%s", e.Code, e.ProcessLimit, e.Stderr))
	default:
		return ExitStatus(e.Code), strings.TrimSpace(fmt.Sprintf(exitedWith+" %d.\n%s", e.Code, e.Stderr))
	}
}

const exitedWith = "Container exited with a non-zero exit code"

// IsCommands reports whether a failure's status is the command's own. The node has positive ones too.
func (o Outcome) IsCommands() bool { return strings.Contains(o.Diagnostics, exitedWith) }

// conclude fixes the outcome if there is none yet, and returns a line about the one that stands.
func (t *task) conclude(c *Core, status ExitStatus, why string) string {
	if t.outcome == nil {
		t.outcome = &Outcome{Status: status, Diagnostics: shorten(why, c.config.MaxDiagnostics)}
	}
	if t.outcome.Status == 0 {
		return "status 0"
	}
	return "status " + strconv.Itoa(int(t.outcome.Status)) + ": " + t.outcome.Redacted().Diagnostics
}

// shorten keeps the first line, which names the cause, and the end of the rest, where the telling output is.
func shorten(text string, limit int) string {
	if cause, rest, _ := strings.Cut(text, "\n"); limit > 0 && len(text) > limit {
		text = cause[:min(len(cause), limit)]
		if room := limit - len(cause) - 1; room > 0 {
			text += "\n" + rest[len(rest)-room:]
		}
	}
	if utf8.ValidString(text) { // which is far quicker to find out
		return text
	}
	return strings.ToValidUTF8(text, "?")
}

// Redacted keeps only the first line of the diagnostics. The rest can be the container's own output, and so hold its secrets.
func (o Outcome) Redacted() Outcome {
	o.Diagnostics, _, _ = strings.Cut(o.Diagnostics, "\n")
	return o
}

package firewall

import (
	"fmt"
	"strings"

	"bobbin/adapters/linux"
	"bobbin/domain/tags"
)

// Iptables writes chains for the filter table, for "iptables-restore --noflush".
func Iptables(mapping tags.Mapping, matches []linux.TagMatch) (string, error) {
	s, err := newSheet(mapping, matches)
	if err != nil {
		return "", err
	}
	s.line("# Load with 'iptables-restore --noflush FILE', and again with ip6tables-restore.")
	s.line("# Without --noflush, the host's other rules are lost.")
	s.line("# They sort only what containers send: iptables cannot tell which container a connection is for, and nftables can.")
	s.line("*filter\n:BOBBIN - [0:0]")
	for _, match := range matches {
		s.describe("", match.Tag)
		s.line(":BOBBIN-%s - [0:0]", match.Tag)
	}
	s.line("-I OUTPUT -j BOBBIN")
	for _, match := range matches {
		condition := "--cgroup " + match.Tag.String()
		if !match.ByClassID {
			condition = `--path "` + strings.ReplaceAll(strings.TrimPrefix(match.Path, "/"), `\`, `\\`) + `"`
		}
		s.rule("", match.Missing && !match.ByClassID, fmt.Sprintf("-A BOBBIN -m cgroup %s -j BOBBIN-%s", condition, match.Tag))
	}
	s.line("COMMIT")
	return s.String(), nil
}

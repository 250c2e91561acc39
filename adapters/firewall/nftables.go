package firewall

import (
	"fmt"
	"path/filepath"
	"strings"

	"bobbin/adapters/linux"
	"bobbin/domain/tags"
)

// nftCgroups is where nft looks for a cgroup's path, even on a hybrid host, whose v2 hierarchy lies deeper.
const nftCgroups = "/sys/fs/cgroup"

// Nftables writes a table of its own, for "nft -f".
func Nftables(mapping tags.Mapping, matches []linux.TagMatch) (string, error) {
	s, err := newSheet(mapping, matches)
	if err != nil {
		return "", err
	}
	s.line("# Load with 'nft -f FILE', which replaces this table and touches no other.")
	s.line("table inet bobbin\ndelete table inet bobbin\ntable inet bobbin {")
	for _, match := range matches {
		s.describe("\t", match.Tag)
		s.line("\tchain tag_%s {\n\t\tcounter\n\t}\n", match.Tag)
		if match.Path != "" {
			s.line("\tchain to_tag_%s {\n\t\tcounter\n\t}\n", match.Tag)
		}
	}
	s.line("\tchain output {\n\t\ttype filter hook output priority filter; policy accept;")
	for _, match := range matches {
		if match.ByClassID {
			s.line("\t\tmeta cgroup %s jump tag_%[1]s", match.Tag)
		} else {
			s.rule("\t\t", match.Missing, fmt.Sprintf("%s jump tag_%s", bySocket(match), match.Tag))
		}
	}
	s.line("\t}\n\n\tchain input {\n\t\ttype filter hook input priority filter; policy accept;")
	for _, match := range matches {
		if match.Path == "" {
			s.line("\t\t# What comes for %s cannot be told by its class id. That needs bobbin.tags.by=path, or auto on Linux 5.15.", match.Tag)
		} else {
			s.rule("\t\t", match.Missing, fmt.Sprintf("%s jump to_tag_%s", bySocket(match), match.Tag))
		}
	}
	s.line("\t}\n}")
	return s.String(), nil
}

// bySocket matches a packet whose socket is in a tag's cgroup. For a new connection, that is the listener.
func bySocket(match linux.TagMatch) string {
	name, _ := filepath.Rel(nftCgroups, match.Dir)                                            // both are absolute
	return fmt.Sprintf(`socket cgroupv2 level %d "%s"`, strings.Count(match.Path, "/"), name) // nft has no escapes
}

package nss

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// CheckPrivate fails if another account of /etc/passwd has the uid or the primary group of one of these,
// or /etc/group gives such a group another member. A directory service cannot be listed, so it is not asked.
func CheckPrivate(accounts []Account) error {
	byUID, byGID := map[string]string{}, map[string]string{}
	for _, account := range accounts {
		byUID[strconv.FormatUint(uint64(account.UID), 10)] = account.Name
		byGID[strconv.FormatUint(uint64(account.GID), 10)] = account.Name
	}
	check := func(owners map[string]string, kind, id, other string) error {
		if name, ours := owners[id]; ours && other != "" && other != name {
			return fmt.Errorf("the pool user %q shares its %s, %s, with %q", name, kind, id, other)
		}
		return nil
	}
	err := eachEntry("/etc/passwd", func(fields []string) error {
		if err := check(byUID, "uid", fields[2], fields[0]); err != nil {
			return err
		}
		return check(byGID, "primary group", fields[3], fields[0])
	})
	if err != nil {
		return err
	}
	return eachEntry("/etc/group", func(fields []string) error {
		for member := range strings.SplitSeq(fields[3], ",") {
			if err := check(byGID, "primary group", fields[2], member); err != nil {
				return err
			}
		}
		return nil
	})
}

func eachEntry(file string, visit func(fields []string) error) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(content)) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) > 3 && !strings.HasPrefix(line, "#") {
			if err := visit(fields); err != nil {
				return err
			}
		}
	}
	return nil
}

package moment

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	// zoned matches a clock and the zone that follows it.
	zoned  = regexp.MustCompile(`^(.*\d:\d\d(?:[.,]\d+)?(?: ?(?i:[ap]m))?) ?((?i:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|[A-Za-z][\w/+-]*)( \d{4})?$`)
	offset = regexp.MustCompile(`^(?:UTC|GMT)?([+-])(\d\d??):?(\d\d)?$`)
)

// cutZone returns a nil zone if the text has none.
func cutZone(text string, now time.Time) (string, *time.Location, error) {
	match := zoned.FindStringSubmatch(text)
	if match == nil || strings.EqualFold(match[2], "am") || strings.EqualFold(match[2], "pm") {
		return text, nil, nil
	}
	zone, err := findZone(match[2], now)
	return match[1] + match[3], zone, err
}

func findZone(name string, now time.Time) (*time.Location, error) {
	upper := strings.ToUpper(name)
	if upper == "Z" || upper == "UTC" || upper == "GMT" {
		return time.UTC, nil
	}
	if parts := offset.FindStringSubmatch(upper); parts != nil {
		hours, _ := strconv.Atoi(parts[1] + parts[2])
		minutes, _ := strconv.Atoi(parts[1] + "0" + parts[3])
		return time.FixedZone("", hours*3600+minutes*60), nil
	}
	if strings.Contains(name, "/") {
		return time.LoadLocation(name)
	}
	// Abbreviations are not unique, so only this host's own are known: those of summer and winter.
	for months := range 12 {
		if local, seconds := now.AddDate(0, -months, 0).Zone(); local == upper {
			return time.FixedZone(local, seconds), nil
		}
	}
	return nil, fmt.Errorf("%q is not this host's time zone; give an offset such as +01:00, or a name such as Europe/Paris", name)
}

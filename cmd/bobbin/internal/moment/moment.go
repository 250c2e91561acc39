// Package moment reads a time as people type it, or paste it from a log.
package moment

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Span is all that a time could mean: "14:05" is a whole minute. To lies just outside it.
type Span struct {
	From, To time.Time
	// AssumedZone is empty if the text needed none.
	AssumedZone string
}

// Parse takes a missing date or zone from now.
func Parse(text string, now time.Time) (Span, error) {
	plain := strings.Join(strings.Fields(text), " ")
	if span, ok := parseEpoch(plain, now); ok {
		return span, nil
	}
	if span, ok := parseRelative(strings.ToLower(plain), now); ok {
		return span, nil
	}
	plain, zone, err := cutZone(plain, now)
	if err != nil {
		return Span{}, err
	}
	if zone != nil {
		now = now.In(zone)
	}
	span, ok := parseCalendar(plain, now)
	if !ok {
		return Span{}, fmt.Errorf(`cannot read the time %q; write it as "2026-03-01 14:05", with seconds and a zone if you like, or as "14:05" or "2h ago"`, text)
	}
	if zone == nil {
		span.AssumedZone = span.From.Format("MST (-07:00)")
	}
	return span, nil
}

var epoch = regexp.MustCompile(`^@?(\d{10})\.?(\d{3})?$`)

func parseEpoch(text string, now time.Time) (Span, bool) {
	match := epoch.FindStringSubmatch(text)
	if match == nil {
		return Span{}, false
	}
	unit := time.Second
	if match[2] != "" {
		unit = time.Millisecond
	}
	count, _ := strconv.ParseInt(match[1]+match[2], 10, 64)
	from := time.UnixMilli(count * unit.Milliseconds()).In(now.Location())
	return Span{From: from, To: from.Add(unit)}, true
}

var (
	unitWord = regexp.MustCompile(`(s)ec(?:ond)?s?|(m)in(?:ute)?s?|(h)(?:ou)?rs?|(d)ays?| `)
	daysPart = regexp.MustCompile(`^(?:(\d{1,4})d)?(.*)$`)
)

func parseRelative(text string, now time.Time) (Span, bool) {
	if text == "now" {
		text = "0s ago"
	}
	amount, ago := strings.CutSuffix(text, " ago")
	if !ago {
		amount, ago = strings.CutPrefix(text, "-")
	}
	parts := daysPart.FindStringSubmatch(unitWord.ReplaceAllString(amount, "$1$2$3$4"))
	days, _ := strconv.Atoi(parts[1])
	rest, err := time.ParseDuration(parts[2] + "0s")
	from := now.AddDate(0, 0, -days).Add(-rest).Truncate(time.Second)
	return Span{From: from, To: from.Add(time.Second)}, ago && err == nil && strings.TrimRight(amount, "0123456789.") == amount && amount != ""
}

package moment

import (
	"regexp"
	"strings"
	"time"
)

var (
	clockPart = regexp.MustCompile(`(?:^|[ T_])(?:AT )?(\d\d?:\d\d(:\d\d(?:[.,](\d{1,9}))?)?)(?: ?([AP]M))?( |$)`)
	weekday   = regexp.MustCompile(`^(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*`)
)

// dateLayouts leave out those such as 01/02/2026, which has two meanings.
var dateLayouts = []string{
	"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "Jan 2 2006", "2 Jan 2006", "January 2 2006", "2 January 2006",
	"Jan 2", "2 Jan", "January 2", "2 January",
}

// parseCalendar reads a date, a clock or both.
func parseCalendar(text string, now time.Time) (Span, bool) {
	text = strings.ToUpper(text)
	match := clockPart.FindStringSubmatch(text)
	if match == nil {
		day, ok := parseDate(text, now)
		return Span{From: day, To: day.AddDate(0, 0, 1)}, ok && text != ""
	}
	day, ok := parseDate(strings.Replace(text, match[0], " ", 1), now)
	layout, precision := "15:04", time.Minute
	if match[4] != "" {
		layout = "3:04"
	}
	if match[2] != "" {
		layout, precision = layout+":05", time.Second
	}
	if match[4] != "" {
		layout += "PM"
	}
	for range len(match[3]) {
		precision /= 10
	}
	clock, err := time.Parse(layout, match[1]+match[4])
	from := time.Date(day.Year(), day.Month(), day.Day(), clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), now.Location())
	return Span{From: from, To: from.Add(precision)}, ok && err == nil
}

func parseDate(text string, now time.Time) (time.Time, bool) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch text = strings.TrimSpace(text); text {
	case "", "TODAY":
		return today, true
	case "YESTERDAY":
		return today.AddDate(0, 0, -1), true
	}
	text = strings.Join(strings.Fields(strings.ReplaceAll(weekday.ReplaceAllString(text, ""), ",", " ")), " ")
	for _, layout := range dateLayouts {
		day, err := time.ParseInLocation(layout, text, now.Location())
		if err != nil {
			continue
		}
		if day.Year() == 0 { // as in syslog; the latest such day is meant
			for year := now.Year(); ; year-- {
				if dated := time.Date(year, day.Month(), day.Day(), 0, 0, 0, 0, now.Location()); dated.Day() == day.Day() && !dated.After(now) {
					return dated, true
				}
			}
		}
		return day, true
	}
	return time.Time{}, false
}

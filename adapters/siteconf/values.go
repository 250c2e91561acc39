package siteconf

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// trim has Java's idea of white space: the ASCII controls and the space.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return r <= ' ' })
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true":
		return true, nil
	case "false":
		return false, nil
	default:
		return false, errors.New("want true or false")
	}
}

var hexadecimal = regexp.MustCompile(`^(-?)0[xX]([[:xdigit:]]+)$`)

func parseInt(text string) (int64, error) {
	base := 10 // even after a leading zero
	if parts := hexadecimal.FindStringSubmatch(text); parts != nil {
		text, base = parts[1]+parts[2], 16
	}
	number, err := strconv.ParseInt(text, base, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, errors.New("the number does not fit in 64 bits")
	case err != nil:
		return 0, errors.New("want a whole number, with no unit or separators")
	}
	return number, nil
}

var decimal = regexp.MustCompile(`^([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[fFdD]?$`)

func parseFloat(text string) (float64, error) {
	if parts := decimal.FindStringSubmatch(text); parts != nil {
		if number, err := strconv.ParseFloat(parts[1], 64); err == nil {
			return number, nil
		}
	}
	return 0, errors.New("want a number such as 2.5, with a point and no unit")
}

func parseBytes(text string) (int64, error) {
	const units = "kmgtpe"
	text, shift := strings.ToLower(text), 0
	if digits := strings.TrimRight(text, units); len(digits) == len(text)-1 {
		text, shift = digits, 10*(1+strings.Index(units, text[len(digits):]))
	}
	count, err := strconv.ParseInt(text, 10, 64)
	if err != nil || count<<shift>>shift != count {
		return 0, errors.New("want a whole number below 8e, which may end in k, m, g, t, p or e")
	}
	return count << shift, nil
}

var durationUnits = map[string]time.Duration{
	"ns": time.Nanosecond,
	"us": time.Microsecond,
	"ms": time.Millisecond,
	"s":  time.Second,
	"m":  time.Minute,
	"h":  time.Hour,
	"d":  24 * time.Hour,
}

func parseDuration(text string, unit time.Duration) (time.Duration, error) {
	text = strings.ToLower(text)
	digits := strings.TrimRight(text, "numshd")
	if named, found := durationUnits[text[len(digits):]]; found {
		text, unit = digits, named
	}
	count, err := parseInt(text)
	if err != nil {
		return 0, errors.New("want a whole number, which may end in ns, us, ms, s, m, h or d")
	}
	// Operators write Java's largest long to mean "never", so saturate.
	switch limit := int64(math.MaxInt64 / unit); {
	case count > limit:
		return math.MaxInt64, nil
	case count < -limit:
		return math.MinInt64, nil
	}
	return time.Duration(count) * unit, nil
}

package registry

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

var caseFolds = strings.NewReplacer("ß", "ss", "ς", "σ")

// toASCII encodes a lower-case name as Java's IDN does. That also normalizes, which the core cannot, so it refuses what would need it.
func toASCII(name string) (string, error) {
	const longestLabel = 63
	if !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool {
		return 0x300 <= r && r <= 0x36f || 0x2000 <= r && r <= 0x24ff || r >= 0xf900 && r <= 0xffff
	}) {
		return "", errors.New("would depend on how the name is normalized; write it with precomposed letters")
	}
	labels := strings.Split(caseFolds.Replace(name), ".")
	for i, label := range labels {
		if strings.ContainsFunc(label, func(r rune) bool { return r >= utf8.RuneSelf }) {
			labels[i] = "xn--" + punycode([]rune(label))
		}
		if len(labels[i]) > longestLabel {
			return "", errors.New("would have more than 63 characters between two dots")
		}
	}
	return strings.Join(labels, "."), nil
}

// The parameters of RFC 3492.
const (
	digits           = "abcdefghijklmnopqrstuvwxyz0123456789"
	base             = len(digits)
	leastT, mostT    = 1, 26
	skew, firstDamp  = 38, 700
	firstBias, first = 72, 128
)

func punycode(label []rune) string {
	var out []byte
	var others []rune
	for _, r := range label {
		if r < first {
			out = append(out, byte(r))
		} else {
			others = append(others, r)
		}
	}
	handled := len(out)
	if handled > 0 {
		out = append(out, '-')
	}
	slices.Sort(others)
	next, delta, bias, damp := rune(first), 0, firstBias, firstDamp
	for _, current := range slices.Compact(others) {
		delta += int(current-next) * (handled + 1)
		for _, r := range label {
			if r < current {
				delta++
			} else if r == current {
				handled++
				out, bias = appendDelta(out, delta, bias), adapt(delta/damp, handled)
				delta, damp = 0, 2
			}
		}
		next, delta = current+1, delta+1
	}
	return string(out)
}

func appendDelta(out []byte, delta, bias int) []byte {
	for k := base; ; k += base {
		t := min(max(k-bias, leastT), mostT)
		if delta < t {
			return append(out, digits[delta])
		}
		out, delta = append(out, digits[t+(delta-t)%(base-t)]), (delta-t)/(base-t)
	}
}

func adapt(delta, handled int) (bias int) {
	for delta += delta / handled; delta > (base-leastT)*mostT/2; delta /= base - leastT {
		bias += base
	}
	return bias + (base-leastT+1)*delta/(delta+skew)
}

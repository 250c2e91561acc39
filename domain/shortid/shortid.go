// Package shortid tells which ids a person means by a part of one.
package shortid

import (
	"slices"
	"strings"
)

// longest is more than any id has.
const longest = 100

// IsPlausible reports whether a text could be the beginning or the end of an id.
func IsPlausible(text string) bool {
	kind, numbers, _ := strings.Cut(text, "_")
	begins := func(word string) bool { return strings.HasPrefix(word, kind) }
	if !begins("container") && !begins("application") {
		numbers = text
	}
	return text != "" && len(text) <= longest && strings.Trim(numbers, "0123456789_e") == ""
}

// Matches reports whether a text is the beginning of an id, or its last numbers, with or without their zeros.
// So 7_1_2 stands for container_1767225600000_0007_01_000002.
func Matches(text, id string) bool {
	if strings.HasPrefix(id, text) {
		return true
	}
	for _, wanted := range slices.Backward(strings.Split(strings.TrimPrefix(text, "_"), "_")) {
		at := strings.LastIndexByte(id, '_')
		if at < 0 || wanted == "" || strings.TrimLeft(wanted, "0") != strings.TrimLeft(id[at+1:], "0") {
			return false
		}
		id = id[:at]
	}
	return true
}

// Package name says which of users' names may become part of a path.
package name

import (
	"fmt"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxComponent = 255

// CheckFile accepts a single path component.
func CheckFile(name string) error {
	if name == "" || name == "." || name == ".." || len(name) > maxComponent || strings.ContainsAny(name, "/\x00") {
		return fmt.Errorf("%q is not a file name", name)
	}
	return nil
}

// CheckUser accepts a submitter's name that can be a directory, a field of
// /etc/passwd, a JSON string, and part of the comma-separated LOCAL_DIRS.
func CheckUser(user string) error {
	if CheckFile(user) != nil || strings.ContainsAny(user, ":,") || strings.ContainsAny(user[:1], "+-# ") ||
		strings.ContainsFunc(user, unicode.IsControl) || !utf8.ValidString(user) {
		return fmt.Errorf("%q cannot be a user name: it needs 1 to %d bytes of UTF-8, with no '/', ':', ',' or control character, "+
			"and no '+', '-', '#' or space in front", user, maxComponent)
	}
	return nil
}

// CheckLink accepts a path that stays inside a working directory.
func CheckLink(link string) error {
	clean := path.Clean(link)
	if clean == "." || clean == ".." || path.IsAbs(clean) || strings.HasPrefix(clean, "../") || strings.Contains(clean, "\x00") {
		return fmt.Errorf("%q is not a name inside the working directory", link)
	}
	return nil
}

package warden

import (
	"cmp"

	"bobbin/adapters/internal/javaregexp"
)

// ErrorLog says what a failed container's diagnostic quotes. Zero values mean Hadoop's defaults.
type ErrorLog struct {
	// Pattern is a glob for the log's name.
	Pattern   string
	TailBytes int64
}

// Check reports whether the pattern can be used.
func (e ErrorLog) Check() error {
	_, err := javaregexp.Glob(e.Pattern)
	return err
}

func (e ErrorLog) matcher() func(name string) bool {
	pattern, err := javaregexp.Glob(cmp.Or(e.Pattern, "{*stderr*,*STDERR*}"))
	return func(name string) bool { return err == nil && name != prelaunchErr && pattern.MatchString(name) }
}

func (e ErrorLog) limit() int64 { return cmp.Or(e.TailBytes, 4096) }

package settings

import (
	"strings"

	"bobbin/cmd/bobbin/internal/logbook"
)

func (r *reader) logging() (options logbook.Options) {
	const levelKey, formatKey = "bobbin.log.level", "bobbin.log.format"
	if options.Level.UnmarshalText([]byte(r.String(levelKey))) != nil {
		r.Reject(levelKey, "must be debug, info, warn or error")
	}
	format := strings.ToLower(r.String(formatKey))
	if options.JSON = format == "json"; !options.JSON && format != "text" {
		r.Reject(formatKey, "must be text or json")
	}
	return options
}

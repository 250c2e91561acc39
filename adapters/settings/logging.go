package settings

import (
	"bobbin/adapters/linux"
	"bobbin/adapters/logbook"
	"bobbin/adapters/settings/keys"
)

func (r *reader) logging() (options logbook.Options) {
	if options.Level.UnmarshalText([]byte(keys.LogLevel.In(r))) != nil {
		r.Reject(keys.LogLevel.Name, "must be debug, info, warn or error")
	}
	options.JSON = keys.LogFormat.In(r) == "json"
	return options
}

func (r *reader) debugInfo() linux.DebugInfo {
	always, onError := keys.DebugInfo.In(r), keys.DebugInfoOnError.In(r)
	return linux.DebugInfo{Write: always || onError, OnlyFailures: !always && onError}
}

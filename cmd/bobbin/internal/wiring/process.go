package wiring

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"bobbin/adapters/linux"
	"bobbin/adapters/logbook"
)

// ErrReported is a failure that the log has already told of.
var ErrReported = errors.New("the log has the cause")

// startLog also takes over what libraries write through the standard logger.
func startLog(options logbook.Options) *slog.Logger {
	log := options.Logger(os.Stderr)
	slog.SetDefault(log)
	return log
}

// lastWords keeps a log that a machine reads all JSON, up to the failure that ends it.
func lastWords(options logbook.Options, err *error) {
	if options.JSON && *err != nil && !errors.Is(*err, ErrReported) {
		slog.Error("cannot go on", "cause", *err)
		*err = errors.Join(ErrReported, *err)
	}
}

// catchServiceSignals is for "bobbin serve", where SIGHUP asks for a reload, even under nohup.
func catchServiceSignals() (stops, reloads chan os.Signal) {
	stops, reloads = make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(stops, syscall.SIGTERM, syscall.SIGINT)
	signal.Notify(reloads, syscall.SIGHUP)
	return stops, reloads
}

func reloadOn(reloads <-chan os.Signal, host linux.Host, log *slog.Logger) {
	for range reloads {
		if err := host.Reload(context.Background()); err != nil {
			log.Warn("SIGHUP reloaded nothing", "cause", err)
		}
	}
}

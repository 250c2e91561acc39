// Package logbook writes a node's log, from the steps of its core.
package logbook

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/domain/drain"
)

// Logbook is a [ports.Observer].
type Logbook struct {
	log *slog.Logger
	// A ResourceManager that is down is tried every second, and mentioned far less often.
	lastComplaint string
	complainedAt  time.Time
	drain         drain.Watch
}

const complaintInterval = 30 * time.Second

// New returns a logbook that writes to log.
func New(log *slog.Logger) *Logbook { return &Logbook{log: log} }

// Observe implements [ports.Observer].
func (l *Logbook) Observe(now time.Time, event domain.Event, effects []domain.Effect) {
	if done, is := event.(domain.Done); is {
		l.answered(now, done)
	}
	for _, effect := range effects {
		switch e := effect.(type) {
		case domain.Changed:
			l.changed(e)
		case domain.ThinApp:
			if e.Shared {
				l.log.Warn("deleting an application's local files for filling a disk", "id", e.App, "user", e.Tenant.User)
			}
		}
	}
	l.watchDrain(event, effects)
}

func (l *Logbook) watchDrain(event domain.Event, effects []domain.Effect) {
	was := l.drain.Draining
	l.drain.Step(event, effects)
	switch {
	case l.drain.Draining == was:
	case was:
		l.log.Info("the node is no longer being drained")
	default:
		l.log.Warn("the node is being drained: the ResourceManager has left it no room for new containers")
	}
}

// Refused logs a start that has failed. It may be called from any goroutine.
func (l *Logbook) Refused(start domain.RefusedStart) {
	l.log.Warn("start refused", "id", start.Container, "application", start.Container.App(), "user", start.User,
		"reason", start.Refusal.Reason, "cause", start.Refusal.Message)
}

func (l *Logbook) answered(now time.Time, done domain.Done) {
	problem := done.Why()
	switch done.Op {
	case domain.OpRegister, domain.OpHeartbeat:
		l.reached(now, problem)
		if orders := (domain.Heartbeat{}).ResultOf(done); orders.Action == "" && orders.Message != "" {
			l.log.Error("the ResourceManager refused part of a heartbeat", "cause", orders.Message)
		}
		return
	case domain.OpWatchTags:
		l.tagsRead(domain.WatchTags{}.ResultOf(done), problem)
		return
	case domain.OpRunScript, domain.OpCheckHost:
		if code := (domain.RunScript{}).ResultOf(done).Code; problem != "" || code != 0 {
			l.log.Warn("probe failed", "id", done.Subject, "cause", problem, "code", code)
		}
		return
	case domain.OpFetch, domain.OpPublish, domain.OpCheckDisk, domain.OpLookUpGroups: // the transition that follows says why
		return
	case domain.OpRemoveLogs:
		if done.FailedAs(domain.Unsaved) {
			l.log.Warn("logs are kept unsaved", "id", done.Subject, "cause", problem)
			return
		}
	case domain.OpAggregateLogs:
		problem = cmp.Or(problem, domain.AggregateLogs{}.ResultOf(done).Missed)
	}
	if problem != "" && !done.FailedAs(domain.Missing) {
		l.log.Warn(string(done.Op)+" failed", "id", done.Subject, "cause", problem)
	}
}

func (l *Logbook) tagsRead(file domain.TagFile, failure string) {
	if problem := cmp.Or(failure, file.Problem); problem != "" {
		l.log.Error("cannot read the tags; the last good mapping stays in force", "cause", problem)
	} else {
		l.log.Info("tags read", "users", len(file.Mapping.Users), "groups", len(file.Mapping.Groups))
	}
}

func (l *Logbook) reached(now time.Time, err string) {
	switch {
	case err == "" && l.lastComplaint != "":
		l.log.Info("the ResourceManager answers again")
	case err != "" && (l.lastComplaint == "" || now.Sub(l.complainedAt) >= complaintInterval):
		l.log.Warn("cannot reach the ResourceManager; retrying", "cause", err)
		l.complainedAt = now
	}
	l.lastComplaint = err
}

// milestones are the triggers that an operator wants to see, by lifecycle. The rest are for debugging.
var milestones = map[domain.Kind][]string{
	domain.KindNode:      {"admit", "resync", "dismiss", "leave", "halt"},
	domain.KindApp:       {"activate", "finish", "uploaded"},
	domain.KindContainer: {"accept", "abort", "queue", "refuse", "stop", "reset", "exit"},
	domain.KindHealth:    {"sicken", "recover"},
	domain.KindLease:     {"claimed", "scrubbed"},
	domain.KindResource:  {"fail", "published", "skip"},
	domain.KindDisk:      {"fill", "fail", "recover"},
}

func (l *Logbook) changed(change domain.Changed) {
	kind, level := change.Subject.Kind(), slog.LevelDebug
	if slices.Contains(milestones[kind], change.Trigger) {
		level = slog.LevelInfo
	}
	if !l.log.Enabled(context.Background(), level) {
		return
	}
	attributes := []slog.Attr{slog.String("id", change.Subject.String()), slog.String("state", change.To.String())}
	if change.Detail != "" {
		attributes = append(attributes, slog.String("detail", change.Detail))
	}
	l.log.LogAttrs(context.Background(), level, string(kind)+" "+change.Trigger, attributes...)
}

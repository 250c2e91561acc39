package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"bobbin/domain"
	"bobbin/ports"
)

// mostUploads bounds a listing of a file that a tenant may have written.
const mostUploads = 10_000

// errEnough ends a reading that has what it came for.
var errEnough = errors.New("enough has been read")

// LogQuery asks for a container's logs.
type LogQuery struct {
	Container domain.ContainerID
	// Uploads adds those that have left the node, if there may be any.
	Uploads bool
}

// Log is a file on the node, or one upload of one.
type Log struct {
	Container domain.ContainerID
	Name      string
	Size      int64
	// Upload, unless empty, is the name of the aggregated file that has it.
	Upload string `json:",omitempty"`
}

// Logs has the uploads first, which are the older.
type Logs struct {
	Files []Log
	// Ended means that the container had ended before they were listed.
	Ended bool
	// Why, unless empty, is why it has not been launched.
	Why string
	// Embedded means that the node is that of "bobbin run", which outlasts its containers and does not come back.
	Embedded bool
}

// localLogs is what a container has on the node's disks. Of files with one name, it has only the first disk's.
type localLogs struct {
	app   domain.AppView
	scope ports.LogScope
	files []ports.LogFile
}

func (s *Server) localLogs(ctx context.Context, id domain.ContainerID) (localLogs, error) {
	app, err := s.sources.Application(ctx, id.App())
	if refusal, is := errors.AsType[*domain.RefusalError](err); is && refusal.Reason == domain.RefusedUnknown {
		return localLogs{}, nil
	} else if err != nil {
		return localLogs{}, err
	}
	local := localLogs{app: app.AppView, scope: ports.LogScope{App: app.ID, Tenant: app.Tenant, Container: id}}
	listed, err := s.sources.Logs.ListLogs(ctx, local.scope)
	if len(listed) == 0 {
		return local, err
	}
	local.files = slices.CompactFunc(listed[0].Files, func(a, b ports.LogFile) bool { return a.Name == b.Name })
	return local, nil
}

func (s *Server) listLogs(ctx context.Context, q LogQuery) (Logs, error) {
	report, err := s.sources.Reporter.Report(ctx, q.Container.Subject())
	if err != nil {
		return Logs{}, err
	}
	c := report.Container(q.Container)
	logs := Logs{Ended: c == nil || c.Complete, Why: report.WhyUnlaunched(q.Container), Embedded: report.Node == ""}
	local, err := s.localLogs(ctx, q.Container)
	if err == nil && q.Uploads && logs.Why == "" && (local.app.Rolls || logs.Ended && len(local.files) == 0) {
		err = s.readSaved(ctx, q.Container, func(log ports.SavedLog, _ io.Reader) error {
			if logs.Files = append(logs.Files, Log{Container: q.Container, Name: log.Name, Size: log.Size, Upload: log.File}); len(logs.Files) == mostUploads {
				return errEnough
			}
			return nil
		})
	}
	for _, file := range local.files {
		logs.Files = append(logs.Files, Log{Container: q.Container, Name: file.Name, Size: file.Size})
	}
	return logs, err
}

// WhyUnlaunched is empty unless the report's subject is known to have had no launch.
func (r *Report) WhyUnlaunched(id domain.ContainerID) string {
	switch c := r.Container(id); {
	case r.Record != nil && r.Record.Summary.Launched:
		return ""
	case c != nil && c.State < domain.ContainerLaunching:
		return "it has not been launched yet: " + cmp.Or(r.Why(c), "it is "+c.State.String())
	case r.Record != nil && r.Record.Summary.Ending != "":
		return "it was never launched: " + r.Record.Summary.Cause
	default:
		return ""
	}
}

func (s *Server) readSaved(ctx context.Context, id domain.ContainerID, visit func(ports.SavedLog, io.Reader) error) error {
	if s.sources.Saved == nil {
		return nil
	}
	app, _ := s.sources.Application(ctx, id.App()) // or else the archive has it
	if remembered, _ := s.sources.Reporter.Recall(ctx, id.App()); remembered != nil {
		app.Tenant.User = remembered.User
	}
	err := s.sources.Saved.ReadSaved(ctx, ports.SavedScope{User: app.Tenant.User, Container: id}, func(string) error { return nil }, visit)
	if err != nil && !errors.Is(err, errEnough) {
		return fmt.Errorf("the aggregated logs cannot be read: %w", err)
	}
	return nil
}

func (s *Server) openLog(ctx context.Context, log Log) (*os.File, error) {
	if log.Upload != "" {
		return s.openUpload(log)
	}
	local, err := s.localLogs(ctx, log.Container)
	if at := slices.IndexFunc(local.files, func(file ports.LogFile) bool { return file.Name == log.Name }); at >= 0 {
		return s.sources.Logs.OpenLog(ctx, local.scope, local.files[at])
	}
	return nil, cmp.Or(err, fmt.Errorf("the log %q has left the node", log.Name))
}

// openUpload goes on writing after the answer, for as long as the client reads.
func (s *Server) openUpload(wanted Log) (*os.File, error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	s.busy.Go(func() {
		defer ours.Close()
		defer context.AfterFunc(s.alive, func() { ours.Close() })()
		_ = s.readSaved(s.alive, wanted.Container, func(log ports.SavedLog, content io.Reader) error { // the client counts the bytes
			if log.Name != wanted.Name || log.File != wanted.Upload {
				return nil
			}
			_, err := io.Copy(ours, content)
			return cmp.Or(err, errEnough)
		})
	})
	return theirs, nil
}

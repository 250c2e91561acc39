package web

import (
	"cmp"
	"errors"
	"io"
	"net/http"

	"bobbin/adapters/internal/httpd"
	"bobbin/domain"
	"bobbin/ports"
)

// mostSaved bounds a listing of a file that a tenant may have written.
const mostSaved = 10_000

// errEnough ends a reading that has what it came for.
var errEnough = errors.New("enough has been read")

// savedScope says whose logs a request means. Once the node no longer remembers an application, only the path or the caller's name can tell.
func (s *Server) savedScope(r request) (scope ports.SavedScope, _ error) {
	id, err := containerIn(r)
	if err != nil {
		return scope, err
	}
	app, _ := s.sources.Node.Application(r.Context(), id.App())
	if app.Tenant.User == "" {
		if past, _ := s.sources.Reports.Recall(r.Context(), id.App()); past != nil {
			app.AppView = viewOf(past)
		}
	}
	return ports.SavedScope{User: cmp.Or(app.Tenant.User, r.PathValue("user"), r.user), Container: id}, nil
}

// readSaved visits the aggregated logs that a caller may read. The owner is that of their directory, whatever the file says.
func (s *Server) readSaved(r request, visit func(ports.SavedLog, io.Reader) error) error {
	scope, err := s.savedScope(r)
	if err != nil || s.sources.Saved == nil {
		return err
	}
	admit := func(viewers string) error {
		return s.mayView(r, domain.AppView{ID: scope.Container.App(), Tenant: domain.Tenant{User: scope.User}, Viewers: viewers})
	}
	err = s.sources.Saved.ReadSaved(r.Context(), scope, admit, visit)
	if _, refused := errors.AsType[*problemError](err); err == nil || refused {
		return err
	} else if errors.Is(err, errEnough) {
		return nil
	}
	if refusal := admit(""); refusal != nil { // the cause is the owner's business
		return refusal
	}
	return problem(http.StatusBadGateway, "The aggregated logs of %s cannot be read: %v", scope.Container, err)
}

func (s *Server) listSaved(r request) (logs []ports.SavedLog, _ error) {
	err := s.readSaved(r, func(log ports.SavedLog, _ io.Reader) error {
		if logs = append(logs, log); len(logs) == mostSaved {
			return errEnough
		}
		return nil
	})
	return logs, err
}

// sendSaved copies a range through out, which leads to w. After a failure the connection is cut.
func sendSaved(w http.ResponseWriter, out io.Writer, content io.Reader, from, to int64) {
	const piece = 1 << 20
	_, err := io.CopyN(io.Discard, content, from)
	for ; from < to && err == nil; from += piece {
		httpd.Patient(w)
		_, err = io.CopyN(out, content, min(piece, to-from))
	}
	if err != nil {
		panic(http.ErrAbortHandler)
	}
}

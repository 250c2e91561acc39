package web

import (
	"cmp"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"bobbin/domain"
	"bobbin/ports"
)

const remoteQuery = "?log.aggregation.type=remote"

// wantsRemote is not nil if the caller asks for the aggregated logs.
func wantsRemote(r request) error {
	if !strings.EqualFold(r.URL.Query().Get("log.aggregation.type"), "remote") {
		return nil
	}
	id, err := containerIn(r)
	return cmp.Or(err, problem(http.StatusNotFound, "This node has aggregated no such log of %s", id))
}

// elsewhere answers for logs that are not on the node's disks: by the log server if there is one, and else by a page of its own.
// Any other cause it returns.
func (s *Server) elsewhere(w http.ResponseWriter, r request, cause error, page func(http.ResponseWriter, request) (bool, error)) error {
	if !isNotFound(cause) {
		return cause
	}
	absent := s.absentLog(r, cause)
	if absent.unlaunched != "" {
		return absent.explain(w)
	}
	if s.options.LogServer != "" && r.PathValue("user") != "" {
		container := r.PathValue("container")
		redirect(w, s.options.LogServer, r.URL.Query(), s.sources.Facts.ID, container, container, r.PathValue("user"), r.PathValue("file"))
		return nil
	}
	if shown, err := page(w, r); shown || err != nil {
		return err
	}
	return absent.explain(w)
}

func savedPath(scope ports.SavedScope, log ports.SavedLog) string {
	return logsPath(scope.Container, scope.User, log.Name) + remoteQuery + "&upload=" + url.QueryEscape(log.File)
}

func (s *Server) savedLogsPage(w http.ResponseWriter, r request) (shown bool, _ error) {
	logs, err := s.listSaved(r)
	if len(logs) == 0 || err != nil {
		return false, err
	}
	scope, _ := s.savedScope(r)
	files := table{headings: "File,Size#,Modified"}
	for _, log := range logs {
		files.add(link(savedPath(scope, log), log.Name), bytesCell(log.Size), timeCell(log.Modified))
	}
	p := s.beginPage(w, r, frame{section: containersSection, title: "Logs of " + scope.Container.String(), still: true})
	defer p.end()
	p.add(`<div class="title"><h1>Logs of %s</h1></div>`, s.nameOf(r, scope.Container))
	p.facts(fact{"Submitter", word(scope.User)})
	p.listing(r, "Aggregated files", files)
	return true, nil
}

// savedLogPage shows the first upload of a log, unless the request names another.
func (s *Server) savedLogPage(w http.ResponseWriter, r request) (shown bool, _ error) {
	err := s.readSaved(r, func(log ports.SavedLog, content io.Reader) error {
		if log.Name != r.PathValue("file") || cmp.Or(r.URL.Query().Get("upload"), log.File) != log.File {
			return nil
		}
		part, err := r.window(max(log.Size, 0))
		if err != nil {
			return err
		}
		if shown = true; r.wantsRaw() {
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			w.Header().Set("X-Log-Ended", strconv.FormatBool(s.hasEnded(r)))
			sendSaved(w, w, content, part.start, part.end)
		} else {
			s.showSaved(w, r, log, content, part)
		}
		return errEnough
	})
	return shown, err
}

func (s *Server) showSaved(w http.ResponseWriter, r request, log ports.SavedLog, content io.Reader, part window) {
	scope, _ := s.savedScope(r)
	path := savedPath(scope, log)
	p := s.beginPage(w, r, frame{section: containersSection, title: log.Name, still: true})
	defer p.end()
	p.add(`<div class="title"><h1>Logs of %s</h1></div><div class="bar"><nav class="tabs" aria-label="Files">`, s.nameOf(r, scope.Container))
	p.add(`<a href="%s" aria-current="page"><bdi>%s</bdi></a><a href="%s">All aggregated files</a></nav>`,
		path, log.Name, logsPath(scope.Container, scope.User, "")+remoteQuery)
	p.logTools(part, path, fill(`<input type="hidden" name="log.aggregation.type" value="remote"><input type="hidden" name="upload" value="%s">`, log.File))
	p.beginLog("")
	sendSaved(w, logText{out: w}, content, part.start, part.end)
	p.endLog()
}

// nameOf is a link only if the node has something to tell of the container.
func (s *Server) nameOf(r request, id domain.ContainerID) markup {
	if report, _ := s.sources.Reports.Report(r.Context(), id.Subject()); report.Record != nil || report.Container(id) != nil {
		return containerLink(id).markup
	}
	return fill(`<code>%s</code>`, id)
}

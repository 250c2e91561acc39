package web

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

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
	if s.options.LogServer != "" && r.PathValue("user") != "" {
		container := r.PathValue("container")
		redirect(w, s.options.LogServer, r.URL.Query(), s.sources.Facts.ID, container, container, r.PathValue("user"), r.PathValue("file"))
		return nil
	}
	if shown, err := page(w, r); shown || err != nil {
		return err
	}
	return cause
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
	p.add(`<div class="title"><h1>Logs of %s</h1></div>`, scope.Container)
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
		start, end, err := r.byteRange(max(log.Size, 0))
		if err != nil {
			return err
		}
		if shown = true; r.URL.Query().Get("format") == "raw" {
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			sendSaved(w, w, content, start, end)
		} else {
			s.showSaved(w, r, log, content, start, end)
		}
		return errEnough
	})
	return shown, err
}

func (s *Server) showSaved(w http.ResponseWriter, r request, log ports.SavedLog, content io.Reader, start, end int64) {
	scope, _ := s.savedScope(r)
	path, extent := savedPath(scope, log), "All "+size(log.Size)
	if end-start < log.Size {
		extent = fmt.Sprintf("Bytes %s to %s of %s", commas(start), commas(end), commas(log.Size))
	}
	p := s.beginPage(w, r, frame{section: containersSection, title: log.Name, still: true})
	defer p.end()
	p.add(`<div class="title"><h1>Logs of %s</h1></div><div class="bar"><nav class="files" aria-label="Files">`, scope.Container)
	p.add(`<a href="%s" aria-current="page"><bdi>%s</bdi></a><a href="%s">All aggregated files</a></nav>`,
		path, log.Name, logsPath(scope.Container, scope.User, "")+remoteQuery)
	p.add(`<div class="tools"><span class="faint">%s</span>%s<a href="%s&amp;format=raw&amp;start=0" download>Download</a></div></div>`,
		extent, when(end-start < log.Size, fill(`<a href="%s&amp;start=0">Show all</a>`, path)), path)
	p.add(`<pre id="log" tabindex="0" role="region" aria-label="The log">` + "\n") // a browser drops the first line end
	sendSaved(w, logText{out: w}, content, start, end)
	p.add(`</pre>`)
}

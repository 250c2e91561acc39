package web

import (
	"errors"
	"net/http"
	"strconv"
	"unicode/utf8"

	"bobbin/domain"
)

func logsPath(id domain.ContainerID, user, file string) string {
	return pathOf("node", "containerlogs", id.String(), user, file)
}

func logsLink(id domain.ContainerID, user string) cell {
	return cell{markup: fill(`<a href="%s" aria-label="Logs of %s">Logs</a>`, logsPath(id, user, ""), id)}
}

func (l containerLogs) table() table {
	t := table{headings: "File,Size#,Modified"}
	for _, file := range l.files {
		t.add(link(logsPath(l.scope.Container, l.app.Tenant.User, file.Name), file.Name), bytesCell(file.Size), timeCell(file.Modified))
	}
	return t
}

func (s *Server) logsPage(w http.ResponseWriter, r request) error {
	if err := wantsRemote(r); err != nil {
		return s.elsewhere(w, r, err, s.savedLogsPage)
	}
	logs, err := s.logsFor(r)
	if err != nil {
		return s.elsewhere(w, r, err, s.savedLogsPage)
	}
	id, user := logs.scope.Container, logs.app.Tenant.User
	p := s.beginPage(w, r, frame{section: containersSection, title: "Logs of " + id.String()})
	defer p.end()
	p.add(`<div class="title"><h1>Logs of %s</h1></div>`, s.nameOf(r, id))
	p.facts(fact{"Application", appLink(id.App())}, fact{"Submitter", word(user)})
	files := logs.table()
	files.empty = "It has written no log yet."
	p.listing(r, "Files", files)
	if s.options.LogServer != "" {
		p.add(`<p>Files that have been uploaded are on the <a href="%s?log.aggregation.type=remote">log server</a>.</p>`, logsPath(id, user, ""))
	} else if logs.app.Rolls {
		p.add(`<p>Files that have been uploaded are among the <a href="%s?log.aggregation.type=remote">aggregated logs</a>.</p>`, logsPath(id, user, ""))
	}
	return nil
}

// logPage shows the bytes from start to end, and follows the file unless it is given an end.
// With format=raw it gives those bytes alone, which is how the page's script follows.
func (s *Server) logPage(w http.ResponseWriter, r request) error {
	if err := wantsRemote(r); err != nil {
		return s.elsewhere(w, r, err, s.savedLogPage)
	}
	format := r.URL.Query().Get("format")
	if format != "" && format != "raw" {
		return problem(http.StatusBadRequest, "format must be raw, or be left out")
	}
	ended := s.hasEnded(r) // before the size is read, which is then the last
	log, err := s.openFor(r)
	if err != nil {
		return s.elsewhere(w, r, err, s.savedLogPage)
	}
	defer log.content.Close()
	shown, err := r.window(log.Size)
	if err != nil {
		return err
	}
	if format == "" {
		s.showLog(w, r, log, shown, !ended && shown.end == log.Size && r.URL.Query().Get("end") == "")
		return nil
	}
	header := w.Header()
	header.Set("Content-Type", "text/plain; charset=utf-8")
	header.Set("X-Log-Size", strconv.FormatInt(log.Size, 10))
	header.Set("X-Log-Ended", strconv.FormatBool(ended))
	header.Set("X-Log-From", log.mark(shown.start))
	header.Set("X-Log-To", log.mark(shown.end))
	log.send(w, w, shown.start, shown.end)
	return nil
}

func (s *Server) hasEnded(r request) bool {
	id, err := containerIn(r)
	if err != nil {
		return false
	}
	status, err := s.sources.Node.Status(r.Context(), id.App(), id)
	refusal, refused := errors.AsType[*domain.RefusalError](err)
	return status.Phase == domain.PhaseComplete || refused && refusal.Reason == domain.RefusedUnknown
}

// wholeCharacters moves an end back to before a character that is still being written.
func (l openLog) wholeCharacters(start, end int64) int64 {
	tail := make([]byte, min(end-start, utf8.UTFMax-1))
	n, _ := l.content.ReadAt(tail, end-int64(len(tail))) // a file that has shrunk is noticed by the script
	for i := n - 1; i >= 0; i-- {
		if utf8.RuneStart(tail[i]) && !utf8.FullRune(tail[i:n]) {
			return end - int64(len(tail)-i)
		}
	}
	return end
}

func (s *Server) showLog(w http.ResponseWriter, r request, log openLog, shown window, follow bool) {
	const mostTabs = 12
	user := log.app.Tenant.User
	path := logsPath(log.Container, user, log.Name)
	p := s.beginPage(w, r, frame{section: containersSection, title: log.Name, still: !follow})
	defer p.end()
	p.add(`<div class="title"><h1>Logs of %s</h1></div><div class="bar"><nav class="tabs" aria-label="Files">`, s.nameOf(r, log.Container))
	for i, file := range log.siblings {
		if current := file.Name == log.Name; current || i < mostTabs {
			p.add(`<a href="%s"%s><bdi>%s</bdi></a>`, logsPath(log.Container, user, file.Name), when(current, ` aria-current="page"`), file.Name)
		}
	}
	if len(log.siblings) > mostTabs {
		p.add(`<a href="%s">All %s files</a>`, logsPath(log.Container, user, ""), commas(len(log.siblings)))
	}
	p.add(`</nav>`)
	p.logTools(shown, path, "")
	if follow {
		shown.end = log.wholeCharacters(shown.start, shown.end)
	}
	p.beginLog(fill(` data-start="%s" data-end="%s" data-mark="%s"%s`, shown.start, shown.end, log.mark(shown.end), when(follow, " data-follow")))
	log.send(w, logText{out: w}, shown.start, shown.end)
	p.endLog()
}

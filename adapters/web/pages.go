package web

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"bobbin/domain"
)

// lastBytes is how much of a log its page shows unless it is asked for more.
const lastBytes = 4096

func logsPath(id domain.ContainerID, user, file string) string {
	return pathOf("node", "containerlogs", id.String(), user, file)
}

func (s *Server) frontPage(w http.ResponseWriter, r request) error {
	g := s.glance(r)
	if g.err != nil {
		return g.err
	}
	p := beginPage(w, http.StatusOK, "Containers on "+s.sources.Facts.ID)
	p.add("<table><tr><th>Container<th>Submitter<th>State")
	for _, c := range g.Containers {
		if g.lists(c.ID.App()) {
			p.add(`<tr><td><a href="%s">%s</a><td>%s<td>%s`, logsPath(c.ID, c.Tenant.User, ""), c.ID, c.Tenant.User, c.State)
		}
	}
	p.add("</table>")
	return nil
}

// wantsRemote is not nil if the caller asks for the aggregated logs.
func wantsRemote(r request) error {
	if !strings.EqualFold(r.URL.Query().Get("log.aggregation.type"), "remote") {
		return nil
	}
	if _, err := containerIn(r); err != nil {
		return err
	}
	return problem(http.StatusNotFound, "This node does not read aggregated logs; use 'yarn logs', or set yarn.log.server.url")
}

func (s *Server) logsPage(w http.ResponseWriter, r request) error {
	if err := wantsRemote(r); err != nil {
		return s.toLogServer(w, r, err)
	}
	logs, err := s.logsFor(r)
	if err != nil {
		return s.toLogServer(w, r, err)
	}
	id, user := logs.scope.Container, logs.app.Tenant.User
	p := beginPage(w, http.StatusOK, "Logs of "+id.String())
	p.add("<table><tr><th>File<th>Bytes<th>Modified")
	for _, file := range logs.files {
		p.add(`<tr><td><a href="%s">%s</a><td>%s<td>%s`, logsPath(id, user, file.Name), file.Name, file.Size, file.Modified.Format(time.DateTime+" MST"))
	}
	p.add("</table>")
	if s.options.LogServer != "" {
		p.add(`<p>Files that have been uploaded are on the <a href="%s?log.aggregation.type=remote">log server</a>.</p>`, logsPath(id, user, ""))
	}
	return nil
}

// logPage shows the bytes from start to end. Either counts from the file's end if it is negative.
func (s *Server) logPage(w http.ResponseWriter, r request) error {
	if err := wantsRemote(r); err != nil {
		return s.toLogServer(w, r, err)
	}
	log, err := s.openFor(r)
	if err != nil {
		return s.toLogServer(w, r, err)
	}
	defer log.content.Close()
	offset := func(name string, otherwise int64) (int64, error) {
		n, err := r.number(name, otherwise)
		if n < 0 {
			n += log.Size
		}
		return min(max(n, 0), log.Size), err
	}
	start, startErr := offset("start", -lastBytes)
	end, endErr := offset("end", log.Size)
	if err := errors.Join(startErr, endErr); err != nil {
		return err
	}
	if start > end {
		return problem(http.StatusBadRequest, "start is byte %d, which lies after end, byte %d", start, end)
	}
	p, user := beginPage(w, http.StatusOK, log.Name), log.app.Tenant.User
	p.add(`<p>Of <a href="%s">%s</a>: `, logsPath(log.Container, user, ""), log.Container)
	if end-start < log.Size {
		p.add(`bytes %s to %s of %s. <a href="%s?start=0">Show all</a>`, start, end, log.Size, logsPath(log.Container, user, log.Name))
	} else {
		p.add("all %s bytes.", log.Size)
	}
	p.add("</p><pre>\n") // a browser drops the first line end
	log.send(w, p, start, end)
	p.add("</pre>")
	return nil
}

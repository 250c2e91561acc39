package web

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"syscall"

	"bobbin/adapters/internal/httpd"
	"bobbin/domain"
	"bobbin/ports"
)

// hadoopTime is how Hadoop prints the time of a log.
const hadoopTime = "Mon Jan 02 15:04:05 -0700 2006"

// containerLogs is what a caller may read of one container. Of files with one name, it has only the first disk's.
type containerLogs struct {
	app   domain.AppView
	scope ports.LogScope
	files []ports.LogFile
}

func containerIn(r request) (domain.ContainerID, error) {
	return idIn(r, "container", domain.ParseContainerID)
}

// logsFor returns the logs of the container in a request's path.
func (s *Server) logsFor(r request) (containerLogs, error) {
	id, err := containerIn(r)
	if err != nil {
		return containerLogs{}, err
	}
	app, err := s.viewable(r, id.App())
	if err != nil {
		return containerLogs{}, err
	}
	return s.logsOf(r, app, id)
}

func (s *Server) logsOf(r request, app domain.AppView, id domain.ContainerID) (containerLogs, error) {
	logs := containerLogs{app: app, scope: ports.LogScope{App: app.ID, Tenant: app.Tenant, Container: id}}
	listed, err := s.sources.Logs.ListLogs(r.Context(), logs.scope)
	switch {
	case len(listed) == 0 && err != nil:
		return logs, err
	case len(listed) == 0:
		return logs, problem(http.StatusNotFound, "This node has no logs of %s: it has not started here, or they have been aggregated or deleted", id)
	case err != nil:
		s.sources.Log.Warn("some of a container's logs cannot be listed", "container", id, "cause", err)
	}
	logs.files = slices.CompactFunc(listed[0].Files, func(a, b ports.LogFile) bool { return a.Name == b.Name })
	return logs, nil
}

// openLog is a log file that the caller must close.
type openLog struct {
	ports.LogFile
	app     domain.AppView
	content *os.File
	// siblings has all of its container's files.
	siblings []ports.LogFile
}

// openFor opens the file in a request's path.
func (s *Server) openFor(r request) (openLog, error) {
	logs, err := s.logsFor(r)
	if err != nil {
		return openLog{}, err
	}
	name := r.PathValue("file")
	if at := slices.IndexFunc(logs.files, func(file ports.LogFile) bool { return file.Name == name }); at >= 0 {
		content, err := s.sources.Logs.OpenLog(r.Context(), logs.scope, logs.files[at])
		if err == nil {
			log := openLog{LogFile: logs.files[at], app: logs.app, content: content, siblings: logs.files}
			if log.Size, err = content.Seek(0, io.SeekEnd); err == nil { // it may not be the file that was listed
				return log, nil
			}
			err = errors.Join(err, content.Close())
		}
		if !errors.Is(err, os.ErrNotExist) {
			return openLog{}, err
		}
	}
	return openLog{}, problem(http.StatusNotFound, "%s has no log %q on this node. Only its own regular files are logs", logs.scope.Container, name)
}

// mark stands for a place in the file. It changes when the file is replaced, or is emptied and grows again.
func (l openLog) mark(offset int64) string {
	var inode uint64
	if info, err := l.content.Stat(); err == nil {
		inode = info.Sys().(*syscall.Stat_t).Ino
	}
	before := make([]byte, min(offset, 256))
	n, _ := l.content.ReadAt(before, offset-int64(len(before))) // one that has shrunk gives less
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Append(before[:n], " ", inode, offset)))
}

// send copies a range through out, which leads to w. A file that has shrunk ends early; after a failure the connection is cut.
func (l openLog) send(w http.ResponseWriter, out io.Writer, from, to int64) {
	const piece = 1 << 20
	for ; from < to; from += piece {
		httpd.Patient(w)
		n, err := io.Copy(out, io.NewSectionReader(l.content, from, min(piece, to-from)))
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		if n < piece {
			return
		}
	}
}

func (r request) number(name string, otherwise int64) (int64, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return otherwise, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, problem(http.StatusBadRequest, "%s must be a whole number of bytes, not %q", name, text)
	}
	return n, nil
}

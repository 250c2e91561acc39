package web

import (
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf16"

	"bobbin/domain"
)

type logsInfo struct {
	Files       []logInfo `json:"containerLogInfo,omitempty" xml:"containerLogInfo"`
	Aggregation string    `json:"logAggregationType" xml:"logAggregationType"`
	Container   string    `json:"containerId" xml:"containerId"`
	Node        string    `json:"nodeId" xml:"nodeId"`
}

type logInfo struct {
	Name     string `json:"fileName" xml:"fileName"`
	Size     string `json:"fileSize" xml:"fileSize"`
	Modified string `json:"lastModifiedTime" xml:"lastModifiedTime"`
}

func (s *Server) logListing(w http.ResponseWriter, r request) error {
	logs, err := s.logsFor(r)
	if err != nil {
		return s.toLogService(w, r, err)
	}
	info := logsInfo{Aggregation: "LOCAL", Container: logs.scope.Container.String(), Node: s.sources.Facts.ID}
	for _, file := range logs.files {
		info.Files = append(info.Files, logInfo{Name: file.Name, Size: strconv.FormatInt(file.Size, 10), Modified: file.Modified.Format(hadoopTime)})
	}
	// Clients before Hadoop 3.5 know only this form, and later ones still accept it.
	return writeEntity(w, r, "containerLogsInfo", info)
}

// logContent frames a file as "yarn logs" prints it. A negative size counts from the end.
func (s *Server) logContent(w http.ResponseWriter, r request) error {
	size, err := r.number("size", math.MaxInt64)
	if err != nil {
		return err
	}
	const plain = "text/plain"
	kind, known := map[string]string{"": plain, "text": plain, "octet-stream": "application/octet-stream"}[strings.ToLower(r.URL.Query().Get("format"))]
	if !known {
		return problem(http.StatusBadRequest, "format must be text or octet-stream")
	}
	log, err := s.openFor(r)
	if err != nil {
		return s.toLogService(w, r, err)
	}
	defer log.content.Close()
	caveat := ""
	if status, err := s.sources.Node.Status(r.Context(), log.app.ID, log.Container); err == nil && status.Phase != domain.PhaseComplete {
		caveat = fmt.Sprintf("This log file belongs to a running container (%s) and so may not be complete.", log.Container)
	}
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	title, end := fmt.Sprintf("Container: %s on %s", log.Container, s.sources.Facts.ID), "End of LogType:"+log.Name
	fmt.Fprintf(w, "%s\nLogAggregationType: LOCAL\n%s\nLogType:%s\nLogLastModifiedTime:%s\nLogLength:%d\nLogContents:\n",
		title, strings.Repeat("=", javaLength(title)), log.Name, log.Modified.Format(hadoopTime), log.Size)
	if size < 0 {
		log.send(w, w, max(log.Size+size, 0), log.Size)
	} else {
		log.send(w, w, 0, min(size, log.Size))
	}
	fmt.Fprintf(w, "%s.%s\n%s\n\n", end, caveat, strings.Repeat("*", javaLength(end)+50))
	return nil
}

func javaLength(text string) int { return len(utf16.Encode([]rune(text))) }

// toLogService sends the caller on if the cause is that the logs are not here. Otherwise it returns the cause.
func (s *Server) toLogService(w http.ResponseWriter, r request, cause error) error {
	if s.options.LogService == "" || !isNotFound(cause) {
		return cause
	}
	query := r.URL.Query()
	query.Del("nm.id")
	query.Set("redirected_from_node", "true") // or the service would send it back
	redirect(w, s.options.LogService, query, "containers", r.PathValue("container"), "logs", r.PathValue("file"))
	return nil
}

// toLogServer is toLogService for pages.
func (s *Server) toLogServer(w http.ResponseWriter, r request, cause error) error {
	if s.options.LogServer == "" || !isNotFound(cause) || r.PathValue("user") == "" {
		return cause
	}
	container := r.PathValue("container")
	redirect(w, s.options.LogServer, r.URL.Query(), s.sources.Facts.ID, container, container, r.PathValue("user"), r.PathValue("file"))
	return nil
}

func redirect(w http.ResponseWriter, root string, query url.Values, segments ...string) {
	target := strings.TrimSuffix(root, "/") + pathOf(segments...)
	if len(query) > 0 {
		target += "?" + query.Encode()
	}
	w.Header().Set("Location", target)
	w.WriteHeader(http.StatusTemporaryRedirect)
}

// pathOf leaves out empty segments.
func pathOf(segments ...string) string {
	var path strings.Builder
	for _, segment := range segments {
		if segment != "" {
			path.WriteString("/" + url.PathEscape(segment))
		}
	}
	return path.String()
}

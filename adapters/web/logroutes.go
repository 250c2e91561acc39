package web

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"bobbin/domain"
	"bobbin/ports"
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

// logListing lists the local logs, and then the aggregated ones if those can have what the disks lack.
func (s *Server) logListing(w http.ResponseWriter, r request) error {
	logs, absence := s.logsFor(r)
	if absence != nil && (!isNotFound(absence) || s.options.LogService != "") {
		return s.toLogService(w, r, absence)
	}
	local := logsInfo{Aggregation: "LOCAL", Container: r.PathValue("container"), Node: s.sources.Facts.ID}
	aggregated := logsInfo{Aggregation: "AGGREGATED", Container: local.Container, Node: local.Node}
	for _, file := range logs.files {
		local.Files = append(local.Files, logInfoOf(file.Name, file.Size, file.Modified))
	}
	if absence != nil || logs.app.Rolls {
		saved, err := s.listSaved(r)
		if absence != nil && len(saved) == 0 {
			return cmp.Or(err, absence)
		}
		for _, log := range saved {
			aggregated.Files = append(aggregated.Files, logInfoOf(log.Name, log.Size, log.Modified))
		}
	}
	// Clients before Hadoop 3.5 know only this form, and later ones still accept it.
	if len(aggregated.Files) == 0 {
		return writeEntity(w, r, "containerLogsInfo", local)
	}
	return writeEntity(w, r, "containerLogsInfo", logsInfos{local, aggregated})
}

type logsInfos []logsInfo

// MarshalXML gives the document its one root.
func (all logsInfos) MarshalXML(e *xml.Encoder, _ xml.StartElement) error {
	return e.Encode(struct {
		XMLName xml.Name   `xml:"containerLogsInfoes"`
		All     []logsInfo `xml:"containerLogsInfo"`
	}{All: all})
}

func logInfoOf(name string, size int64, modified time.Time) logInfo {
	return logInfo{Name: name, Size: strconv.FormatInt(size, 10), Modified: modified.Format(hadoopTime)}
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
	log, absence := s.openFor(r)
	if absence != nil && (!isNotFound(absence) || s.options.LogService != "") {
		return s.toLogService(w, r, absence)
	}
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	if absence == nil {
		defer log.content.Close()
		if s.frameLocal(w, r, log, size); !log.app.Rolls {
			return nil
		}
	}
	framed, err := s.frameSaved(w, r, size)
	if framed || absence == nil { // what has been sent stands
		return nil
	}
	return cmp.Or(err, absence)
}

// extentOf returns the bytes that a caller's size asks for.
func extentOf(whole, size int64) (from, to int64) {
	if size < 0 {
		return max(whole+size, 0), whole
	}
	return 0, min(size, whole)
}

func writeHeading(w io.Writer, container, node, kind string, log logInfo) {
	title := fmt.Sprintf("Container: %s on %s", container, node)
	fmt.Fprintf(w, "%s\nLogAggregationType: %s\n%s\nLogType:%s\nLogLastModifiedTime:%s\nLogLength:%s\nLogContents:\n",
		title, kind, strings.Repeat("=", javaLength(title)), log.Name, log.Modified, log.Size)
}

func (s *Server) frameLocal(w http.ResponseWriter, r request, log openLog, size int64) {
	caveat := ""
	if status, err := s.sources.Node.Status(r.Context(), log.app.ID, log.Container); err == nil && status.Phase != domain.PhaseComplete {
		caveat = fmt.Sprintf("This log file belongs to a running container (%s) and so may not be complete.", log.Container)
	}
	writeHeading(w, log.Container.String(), s.sources.Facts.ID, "LOCAL", logInfoOf(log.Name, log.Size, log.Modified))
	from, to := extentOf(log.Size, size)
	log.send(w, w, from, to)
	end := "End of LogType:" + log.Name
	fmt.Fprintf(w, "%s.%s\n%s\n\n", end, caveat, strings.Repeat("*", javaLength(end)+50))
}

// frameSaved sends each upload of the file in a request's path, and reports whether there was one.
func (s *Server) frameSaved(w http.ResponseWriter, r request, size int64) (framed bool, _ error) {
	err := s.readSaved(r, func(log ports.SavedLog, content io.Reader) error {
		if log.Name == r.PathValue("file") {
			framed = true
			writeHeading(w, r.PathValue("container"), log.File, "AGGREGATED", logInfoOf(log.Name, log.Size, log.Modified))
			from, to := extentOf(max(log.Size, 0), size)
			sendSaved(w, w, content, from, to)
			end := "End of LogType:" + log.Name
			fmt.Fprintf(w, "\n%s\n%s\n\n", end, strings.Repeat("*", javaLength(end)+50))
		}
		return nil
	})
	return framed, err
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

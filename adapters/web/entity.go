package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/xml"
	"net/http"
	"strings"
)

// writeEntity answers in JSON, unless the caller prefers XML. In both, as in Hadoop, the value lies under its name.
func writeEntity(w http.ResponseWriter, r request, name string, value any) error {
	return writeEntityAs(w, r, http.StatusOK, name, value)
}

// writeException tells of a problem in the form that Hadoop's REST clients read.
func writeException(w http.ResponseWriter, r request, p *problemError) {
	class := cmp.Or(p.class, map[int]string{
		http.StatusNotFound:   "org.apache.hadoop.yarn.webapp.NotFoundException",
		http.StatusBadRequest: "org.apache.hadoop.yarn.webapp.BadRequestException",
	}[p.status], "javax.ws.rs.WebApplicationException")
	_ = writeEntityAs(w, r, p.status, "RemoteException", struct { // strings can be encoded
		Exception string `json:"exception" xml:"exception"`
		Message   string `json:"message" xml:"message"`
		Class     string `json:"javaClassName" xml:"javaClassName"`
	}{class[strings.LastIndex(class, ".")+1:], p.cause, class})
}

func wantsXML(r request) bool {
	first, _, _ := strings.Cut(r.Header.Get("Accept"), ",")
	return strings.HasPrefix(strings.TrimSpace(first), "application/xml")
}

func writeEntityAs(w http.ResponseWriter, r request, status int, name string, value any) (err error) {
	var body bytes.Buffer
	kind := "application/json"
	if wantsXML(r) {
		kind = "application/xml"
		body.WriteString(xml.Header)
		err = xml.NewEncoder(&body).EncodeElement(value, xml.StartElement{Name: xml.Name{Local: name}})
	} else {
		err = json.NewEncoder(&body).Encode(map[string]any{name: value})
	}
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // a caller who has gone cannot be told
	return nil
}

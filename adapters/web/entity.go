package web

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"net/http"
	"strings"
)

// writeEntity answers in JSON, unless the caller prefers XML. In both, as in Hadoop, the value lies under its name.
func writeEntity(w http.ResponseWriter, r request, name string, value any) (err error) {
	var body bytes.Buffer
	kind := "application/json"
	if first, _, _ := strings.Cut(r.Header.Get("Accept"), ","); strings.HasPrefix(strings.TrimSpace(first), "application/xml") {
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
	_, _ = body.WriteTo(w) // a caller who has gone cannot be told
	return nil
}

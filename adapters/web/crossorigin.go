package web

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// CrossOrigin says which pages of other origins may read the node's, with their visitors' credentials.
type CrossOrigin struct {
	// Origins are valid regular expressions.
	Origins          []string
	Methods, Headers []string
	// MaxAge is in seconds.
	MaxAge int64
}

// guard adds the headers that let such a page in. It answers a preflight itself, since a browser sends that without credentials.
func (c *CrossOrigin) guard(next http.Handler) http.Handler {
	if c == nil || len(c.Origins) == 0 {
		return next
	}
	origins := regexp.MustCompile(strings.Join(c.Origins, "|"))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header, origin, method := w.Header(), r.Header.Get("Origin"), r.Header.Get("Access-Control-Request-Method")
		header.Add("Vary", "Origin")
		if origin != "" && origins.MatchString(origin) && c.allows(method, r.Header.Get("Access-Control-Request-Headers")) {
			header.Set("Access-Control-Allow-Origin", origin)
			header.Set("Access-Control-Allow-Credentials", "true")
			header.Set("Access-Control-Allow-Methods", strings.Join(c.Methods, ","))
			header.Set("Access-Control-Allow-Headers", strings.Join(c.Headers, ","))
			header.Set("Access-Control-Max-Age", strconv.FormatInt(c.MaxAge, 10))
		}
		if r.Method != http.MethodOptions || method == "" {
			next.ServeHTTP(w, r)
		}
	})
}

func (c *CrossOrigin) allows(method, headers string) bool {
	for name := range strings.FieldsFuncSeq(headers, func(r rune) bool { return r == ',' || r == ' ' }) {
		if !slices.ContainsFunc(c.Headers, func(allowed string) bool { return strings.EqualFold(allowed, name) }) { // browsers send them in lower case
			return false
		}
	}
	return method == "" || slices.Contains(c.Methods, method)
}

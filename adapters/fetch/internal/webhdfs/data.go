package webhdfs

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// maxDataNodes is how many are tried for one part of a file.
const maxDataNodes = 4

// openAt returns the file's data from an offset on, from the first DataNode that supplies it.
func (n *node) openAt(offset int64) (io.ReadCloser, error) {
	if n.current != "" {
		n.failed = append(n.failed, n.current)
	}
	var failure error
	for range maxDataNodes {
		response, err := n.locate(offset)
		if err != nil {
			return nil, err
		}
		if response.StatusCode == http.StatusOK { // a gateway sends the data itself
			return response.Body, nil
		}
		location, err := n.redirection(response)
		if err != nil {
			return nil, err
		}
		n.current = location.Hostname()
		if response, err = n.session.get(location, &credentials{}); err == nil {
			if response.StatusCode == http.StatusOK {
				return response.Body, nil
			}
			err = errors.Join(errors.New("it redirected again"), response.Body.Close())
		}
		n.failed = append(n.failed, n.current)
		failure = fmt.Errorf("no DataNode could supply the file's data: %s: %w", location.Host, err)
	}
	return nil, failure
}

// locate asks for a DataNode that has not failed or, if there is none, for any.
func (n *node) locate(offset int64) (*http.Response, error) {
	query := url.Values{"op": {"OPEN"}, "offset": {strconv.FormatInt(offset, 10)}}
	if len(n.failed) > 0 {
		query.Set("excludedatanodes", strings.Join(n.failed, ","))
		if response, err := n.session.call(n.path, query); err == nil {
			return response, nil
		}
		n.failed = nil
		query.Del("excludedatanodes")
	}
	return n.session.call(n.path, query)
}

// redirection returns where a NameNode sends us. A tenant chooses that NameNode, so it
// cannot be allowed to aim the request at just any service, or to take the TLS off it.
func (n *node) redirection(response *http.Response) (*url.URL, error) {
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswer) // which keeps the connection
	_ = response.Body.Close()
	location, err := response.Location()
	if err != nil || location.Scheme != n.session.scheme.protocol ||
		!strings.HasPrefix(location.Path, pathPrefix+"/") || strings.Contains(location.Path+"/", "/../") {
		return nil, fmt.Errorf("the NameNode redirected to something other than WebHDFS over %s", n.session.scheme.protocol)
	}
	// The NameNode composes accents in a redirection, which then names another file or none. A router also moves the path.
	if asked := pathPrefix + n.path; norm.NFC.String(asked) == norm.NFC.String(location.Path) {
		location.Path, location.RawPath = asked, pathPrefix+escape(n.path)
	} else if !norm.NFC.IsNormalString(asked) {
		return nil, errors.New("the path is not in Unicode's composed form, and the server redirected to another")
	}
	return location, nil
}

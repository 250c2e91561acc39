package webhdfs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/webclient"
)

const (
	pathPrefix = "/webhdfs/v1"
	// failoverPause separates rounds of attempts while no NameNode is ready.
	failoverPause = 500 * time.Millisecond
	maxAnswer     = 16 << 20
)

// session is one fetch's use of a file system.
type session struct {
	ctx    context.Context
	scheme *Scheme
	credentials
	addresses []string
	active    int // the address that answered last
}

// unavailableError is a failure that another server, or a later attempt, may not have.
type unavailableError struct {
	error
	alive bool // the server is there, but slow or not ready
}

// ask runs an operation that answers in JSON.
func (s *session) ask(name string, query url.Values, answer any) error {
	response, err := s.call(name, query)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err == nil {
		err = json.Unmarshal(body, answer)
	}
	if err != nil {
		return fmt.Errorf("the answer of %s, with status %d, is not WebHDFS's: %w", s.addresses[s.active], response.StatusCode, webclient.Cause(err))
	}
	return nil
}

// call sends a request to the active NameNode. A name service, or a NameNode
// that is only slow or not ready, is tried until the context ends.
func (s *session) call(name string, query url.Values) (*http.Response, error) {
	var failure error
	for attempts := 1; ; attempts++ {
		response, err := s.askActive(name, query)
		unavailable, retry := errors.AsType[unavailableError](err)
		if !retry {
			return response, err
		}
		if failure == nil || s.ctx.Err() == nil {
			failure = unavailable.error
		}
		s.active = (s.active + 1) % len(s.addresses)
		if !s.awaitRetry(attempts, unavailable.alive) {
			return nil, fmt.Errorf("no NameNode answers at %s: %w", strings.Join(s.addresses, " or "), failure)
		}
	}
}

func (s *session) askActive(name string, query url.Values) (*http.Response, error) {
	for {
		s.addTo(query)
		response, err := s.get(&url.URL{
			Scheme: s.scheme.protocol, Host: s.addresses[s.active],
			Path: pathPrefix + name, RawPath: pathPrefix + escape(name), RawQuery: query.Encode(),
		}, &s.credentials)
		if !errors.As(err, new(tokenRefusedError)) || !s.turnToNextToken() {
			return response, err
		}
	}
}

func (s *session) awaitRetry(attempts int, alive bool) bool {
	if len(s.addresses) == 1 && !alive {
		return false
	}
	if attempts%len(s.addresses) == 0 {
		select {
		case <-s.scheme.clock.After(failoverPause):
		case <-s.ctx.Done():
		}
	}
	return s.ctx.Err() == nil
}

// get returns a success or a redirection, and turns anything else into an error.
func (s *session) get(location *url.URL, shown *credentials) (*http.Response, error) {
	request, err := http.NewRequestWithContext(s.ctx, http.MethodGet, location.String(), http.NoBody)
	if err != nil {
		return nil, webclient.Cause(err)
	}
	verify, err := shown.prove(request)
	if err != nil {
		return nil, err
	}
	response, err := s.scheme.transport.RoundTrip(request)
	if err != nil {
		return nil, unavailableError{webclient.Cause(err), errors.Is(err, os.ErrDeadlineExceeded)}
	}
	if err := verify(response.StatusCode, response.Header); err != nil {
		_ = response.Body.Close()
		return nil, err
	}
	if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusTemporaryRedirect {
		return response, nil
	}
	defer response.Body.Close()
	return nil, s.refusal(response)
}

// refusal puts a server's exception in users' words.
func (s *session) refusal(response *http.Response) error {
	var answer struct {
		RemoteException struct{ Exception, Message string }
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(&answer) // then the status is all there is
	exception := answer.RemoteException.Exception
	reason := withoutSecrets(answer.RemoteException.Message)
	thrown := fmt.Errorf("the server refused: %.300q (%.100q)", reason, exception)
	switch {
	case exception == "FileNotFoundException":
		return fs.ErrNotExist
	case exception == "AccessControlException":
		return dfs.Denied(s.user)
	case exception == "InvalidToken", exception == "SecurityException" && !isPassing(reason):
		return tokenRefusedError{thrown}
	case exception == "SecurityException", exception == "SafeModeException", isPassing(exception):
		return unavailableError{thrown, true}
	case exception != "":
		return thrown
	case response.StatusCode == http.StatusUnauthorized:
		return errUnauthorized
	}
	err := fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	if response.StatusCode >= http.StatusInternalServerError {
		return unavailableError{err, false}
	}
	return err
}

// isPassing reports whether a text names an exception that only says "not here" or "not now".
// One that a NameNode raises while it checks a token comes inside a SecurityException.
func isPassing(text string) bool {
	return strings.Contains(text, "StandbyException") || strings.Contains(text, "RetriableException")
}

// escape goes further than URLs demand, since Hadoop's servers give meanings to ; and +.
func escape(name string) string {
	return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(name))
}

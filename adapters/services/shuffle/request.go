package shuffle

import (
	"context"
	"crypto/hmac"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"bobbin/domain"
	"bobbin/ports"
)

const (
	protocolName    = "mapreduce"
	protocolVersion = "1.0.0"

	// tezPatience is well within the three minutes for which Tez waits for an answer.
	tezPatience = time.Minute
	askAgain    = 250 * time.Millisecond
)

// fetch is a reducer's request for its partitions of some maps' outputs.
type fetch struct {
	app domain.AppID
	// dagDir is empty for MapReduce.
	dagDir string
	maps   []string
	// first and last are the reducers', and the same for MapReduce.
	first, last int
	// deletion, unless nil, is asked for in place of any data.
	deletion  *deletion
	keepAlive bool
	// patience is how long it waits for its turn. MapReduce would rather be told to come back, and Tez counts that as a failure.
	patience time.Duration

	// Once it has been authenticated:
	tenant    domain.Tenant
	replyHash string
}

// output names a map's data.
func (f *fetch) output(attempt string) ports.AppFile {
	return ports.AppFile{App: f.app, Tenant: f.tenant, Path: path.Join(f.dagDir, "output", attempt, "file.out")}
}

func parse(r *http.Request, tez bool) (f fetch, err error) {
	query := r.URL.Query()
	number, isJob := strings.CutPrefix(query.Get("job"), "job_")
	switch {
	case r.Method != http.MethodGet:
		return f, refuse(http.StatusMethodNotAllowed, "the shuffle answers only GET")
	case r.Header.Get("name") != protocolName || r.Header.Get("version") != protocolVersion:
		return f, refuse(http.StatusBadRequest, "the request needs the headers name: %s and version: %s", protocolName, protocolVersion)
	case len(query["job"]) != 1 || !isJob || f.app.UnmarshalText([]byte("application_"+number)) != nil:
		return f, refuse(http.StatusBadRequest, "%q is not a job's id", strings.Join(query["job"], ","))
	case tez && !isNumber(query.Get("dag")):
		return f, refuse(http.StatusBadRequest, "%q is not a DAG's number", query.Get("dag"))
	}
	f.keepAlive = strings.EqualFold(query.Get("keepAlive"), "true")
	if query.Has("dag") {
		f.patience = tezPatience
	}
	if tez {
		f.dagDir = "dag_" + query.Get("dag")
		if f.deletion, err = parseDeletion(query); err != nil || f.deletion != nil {
			return f, err
		}
	}
	if f.first, f.last, err = parseReducers(query["reduce"], tez); err != nil {
		return f, err
	}
	f.maps, err = parseMaps(query)
	return f, err
}

func parseReducers(given []string, mayBeRange bool) (first, last int, _ error) {
	if len(given) != 1 {
		return 0, 0, refuse(http.StatusBadRequest, "the request needs one reduce")
	}
	from, to, isRange := strings.Cut(given[0], "-")
	if !isRange || !mayBeRange {
		from, to = given[0], given[0]
	}
	low, lowErr := strconv.ParseUint(from, 10, 31)
	high, highErr := strconv.ParseUint(to, 10, 31)
	if lowErr != nil || highErr != nil || low > high {
		return 0, 0, refuse(http.StatusBadRequest, "%q is not a reducer's number", given[0])
	}
	return int(low), int(high), nil
}

// parseMaps lets none through that would lead to another directory.
func parseMaps(query url.Values) ([]string, error) {
	if len(query["map"]) == 0 {
		return nil, refuse(http.StatusBadRequest, "the request needs at least one map")
	}
	attempts := strings.Split(strings.TrimRight(strings.Join(query["map"], ","), ","), ",")
	for _, attempt := range attempts {
		if attempt == "" || attempt[0] == '.' || strings.Contains(attempt, "/") {
			return nil, refuse(http.StatusBadRequest, "%q is not the id of a map's attempt", attempt)
		}
	}
	return attempts, nil
}

func isNumber(text string) bool {
	_, err := strconv.ParseUint(text, 10, 31)
	return err == nil
}

// admit returns the request if it is signed with its job's secret, and there is room for it.
func (s *Server) admit(r *http.Request) (fetch, error) {
	f, err := parse(r, s.options.Tez)
	if err != nil {
		return f, err
	}
	turn, cancel := context.WithTimeout(r.Context(), f.patience)
	defer cancel()
	app, err := s.application(r.Context(), f.app, turn.Done())
	if err != nil {
		// Any other status would count against the map, and have it run again.
		return f, refuse(http.StatusTooManyRequests, "%v", err)
	}
	secret := tokenPassword(app.Services[s.node.Name])
	if len(secret) == 0 {
		return f, refuse(http.StatusUnauthorized, "this node has no job token of %s", f.app)
	}
	signature := r.Header.Get("UrlHash")
	if !hmac.Equal([]byte(signature), []byte(s.sign(secret, strconv.Itoa(s.node.Port)+r.RequestURI))) {
		return f, refuse(http.StatusUnauthorized, "UrlHash is not this request's %s under the job token of %s", s.options.Algorithm, f.app)
	}
	// Only now, so that strangers cannot take the reducers' places.
	if !s.quota.Await(turn, r) {
		return f, refuse(http.StatusTooManyRequests, "the shuffle serves %d connections already", s.options.MaxConnections)
	}
	f.tenant, f.replyHash = app.Tenant, s.sign(secret, signature)
	return f, nil
}

// application asks again while the node is starting, until giveUp. One that the node does not have is zero.
func (s *Server) application(ctx context.Context, id domain.AppID, giveUp <-chan struct{}) (ports.Application, error) {
	for {
		app, err := s.node.Apps.Application(ctx, id)
		if refusal, ok := errors.AsType[*domain.RefusalError](err); err == nil || ok && refusal.Reason == domain.RefusedUnknown {
			return app, nil
		}
		select {
		case <-time.After(askAgain):
		case <-giveUp:
			return app, err
		}
	}
}

func (s *Server) sign(secret []byte, text string) string {
	mac := hmac.New(s.hash, secret)
	mac.Write([]byte(text))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

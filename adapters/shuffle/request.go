package shuffle

import (
	"context"
	"crypto/hmac"
	"encoding/base64"
	"errors"
	"net/http"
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

// fetch is a reducer's request for its partition of some maps' outputs.
type fetch struct {
	app       domain.AppID
	maps      []string
	reducer   int
	keepAlive bool
	// patience is how long it waits for its turn. MapReduce would rather be told to come back, and Tez counts that as a failure.
	patience time.Duration

	// Once it has been authenticated:
	tenant    domain.Tenant
	replyHash string
}

func parse(r *http.Request) (f fetch, _ error) {
	query := r.URL.Query()
	switch {
	case r.Method != http.MethodGet:
		return f, refuse(http.StatusMethodNotAllowed, "the shuffle answers only GET")
	case r.Header.Get("name") != protocolName || r.Header.Get("version") != protocolVersion:
		return f, refuse(http.StatusBadRequest, "the request needs the headers name: %s and version: %s", protocolName, protocolVersion)
	case len(query["job"]) != 1 || len(query["reduce"]) != 1 || len(query["map"]) == 0:
		return f, refuse(http.StatusBadRequest, "the request needs one job, one reduce and at least one map")
	}
	number, isJob := strings.CutPrefix(query.Get("job"), "job_")
	if !isJob || f.app.UnmarshalText([]byte("application_"+number)) != nil {
		return f, refuse(http.StatusBadRequest, "%q is not a job's id", query.Get("job"))
	}
	reducer, err := strconv.ParseUint(query.Get("reduce"), 10, 31)
	if err != nil {
		return f, refuse(http.StatusBadRequest, "%q is not a reducer's number", query.Get("reduce"))
	}
	f.reducer, f.keepAlive = int(reducer), strings.EqualFold(query.Get("keepAlive"), "true")
	f.maps = strings.Split(strings.TrimRight(strings.Join(query["map"], ","), ","), ",")
	if query.Has("dag") {
		f.patience = tezPatience
	}
	return f, nil
}

// admit returns the request if it is signed with its job's secret, and there is room for it.
func (s *Server) admit(r *http.Request) (fetch, error) {
	f, err := parse(r)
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
	secret := tokenPassword(app.Services[Service])
	if len(secret) == 0 {
		return f, refuse(http.StatusUnauthorized, "this node has no job token of %s", f.app)
	}
	signature := r.Header.Get("UrlHash")
	if !hmac.Equal([]byte(signature), []byte(s.sign(secret, strconv.Itoa(s.options.Port)+r.RequestURI))) {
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
		app, err := s.apps.Application(ctx, id)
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

package rest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"bobbin/adapters/internal/webclient"
)

// tokenMargin is how long before its end a token is renewed. Google's metadata service keeps one until five minutes before.
const tokenMargin = 3 * time.Minute

// Form is the request of an OAuth 2 grant.
func Form(endpoint string, fields url.Values) Request {
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	return Request{Method: http.MethodPost, URL: endpoint, Header: header, Body: []byte(fields.Encode())}
}

// Bearer signs requests with a token, which it renews by the request that grant makes. Errors name the issuer.
func Bearer(issuer string, web webclient.Options, grant func() (Request, error)) func(*http.Request) error {
	b := &bearer{grant: grant, turn: make(chan struct{}, 1)}
	b.client = Client{Transport: webclient.New(web), Sign: func(*http.Request) error { return nil }, Explain: explainGrant}
	return func(request *http.Request) error {
		token, err := b.current(request.Context())
		if err != nil {
			return fmt.Errorf("get a token from %s: %w", issuer, err)
		}
		request.Header.Set("Authorization", "Bearer "+token)
		return nil
	}
}

type bearer struct {
	client Client
	grant  func() (Request, error)

	turn    chan struct{} // a lock that can be given up on
	token   string
	expires time.Time
}

func (b *bearer) current(ctx context.Context) (string, error) {
	select {
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	if time.Until(b.expires) > tokenMargin {
		return b.token, nil
	}
	err := b.renew(ctx)
	if time.Now().Before(b.expires) { // the old one may outlast the issuer's outage
		err = nil
	}
	return b.token, err
}

func (b *bearer) renew(ctx context.Context) error {
	request, err := b.grant()
	if err != nil {
		return err
	}
	answer, err := b.client.Call(ctx, request)
	if err != nil {
		return err
	}
	var granted struct {
		Token   string      `json:"access_token"`
		Seconds json.Number `json:"expires_in"` // Azure quotes it
	}
	if err := answer.Decode(json.Unmarshal, &granted); err != nil {
		return err
	} else if granted.Token == "" {
		return errors.New("the answer has none")
	}
	seconds, _ := granted.Seconds.Int64() // without one, the token serves once
	b.token, b.expires = granted.Token, time.Now().Add(time.Duration(seconds)*time.Second)
	return nil
}

func explainGrant(response *http.Response) error {
	var refusal struct{ Error string }
	body, _ := ReadBody(response)
	_ = json.Unmarshal(body, &refusal)
	return fmt.Errorf("it answered %d %s (%.40q)", response.StatusCode, http.StatusText(response.StatusCode), refusal.Error)
}

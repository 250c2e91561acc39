// Package rest sends requests to the stores that are reached without a library, and gets their tokens.
// Those libraries would cost every idle node megabytes; docs/internals/performance.md has the figures.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"time"

	"bobbin/adapters/internal/objects/bucket"
	"bobbin/adapters/internal/webclient"
)

const (
	firstPause, longestPause = 500 * time.Millisecond, 30 * time.Second
	// maxAnswerBytes bounds a status or a page of a listing.
	maxAnswerBytes = 16 << 20
)

// Client follows no redirection, which would take its credentials elsewhere.
type Client struct {
	Transport http.RoundTripper
	// Sign adds the credentials to each attempt.
	Sign func(*http.Request) error
	// Explain makes the error for an answer that is no success.
	Explain func(*http.Response) error
}

// Request must be safe to repeat.
type Request struct {
	Method, URL string
	Header      http.Header
	Body        []byte
	// Expected is a status that counts as a success, besides those from 200 to 299.
	Expected int
}

// passing are the statuses after which both Google and Microsoft say to try again, with growing pauses.
var passing = []int{
	http.StatusRequestTimeout, http.StatusTooManyRequests,
	http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
}

// Do returns a successful answer, whose body the caller closes.
func (c Client) Do(ctx context.Context, r Request) (*http.Response, error) {
	for attempt := 1; ; attempt++ {
		request, err := http.NewRequestWithContext(ctx, r.Method, r.URL, bytes.NewReader(r.Body))
		if err != nil {
			return nil, webclient.Cause(err)
		}
		maps.Copy(request.Header, r.Header)
		if err := c.Sign(request); err != nil {
			return nil, err
		}
		pause := firstPause << (attempt - 1)
		pause -= rand.N(pause / 2)
		response, err := c.Transport.RoundTrip(request)
		switch {
		case err != nil:
			err = webclient.Cause(err)
		case response.StatusCode/100 == 2, response.StatusCode == r.Expected:
			return response, nil
		default:
			err = c.Explain(response)
			_ = response.Body.Close()
			if !slices.Contains(passing, response.StatusCode) {
				return nil, err
			}
			asked, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
			pause = min(max(pause, time.Duration(asked)*time.Second), longestPause)
		}
		if attempt == bucket.Attempts {
			return nil, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, fmt.Errorf("%w: %w", context.Cause(ctx), err)
		}
	}
}

// Answer is a response that has been read.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// Call is [Client.Do] for an answer that is held in memory.
func (c Client) Call(ctx context.Context, r Request) (Answer, error) {
	response, err := c.Do(ctx, r)
	if err != nil {
		return Answer{}, err
	}
	defer response.Body.Close()
	body, err := ReadBody(response)
	return Answer{Status: response.StatusCode, Header: response.Header, Body: body}, err
}

// ReadBody reads within the bound.
func ReadBody(response *http.Response) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswerBytes))
	if err != nil {
		return nil, errors.New("read the store's answer: " + err.Error())
	}
	return body, nil
}

// Decode parses the body, and quotes none of it.
func (a Answer) Decode(unmarshal func([]byte, any) error, into any) error {
	if unmarshal(a.Body, into) != nil {
		return fmt.Errorf("the answer is not valid, and has the type %.60q", cmp.Or(a.Header.Get("Content-Type"), "none"))
	}
	return nil
}

package main

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// These two are a reducer's own.
	fetchers       = 5
	mapsPerRequest = 20

	shuffleWarmUp = 5 * time.Second // for the sake of Hadoop's JVM
	shuffleRound  = time.Second
	shuffleRounds = 5
)

// reducers fetch as Hadoop's do, but throw the bytes away, so that the processors are left to the node.
type reducers struct {
	transport   *http.Transport
	scheme, job string
	port        int
}

// batch is one request.
type batch struct {
	shuffleCase
	reducer, firstMap int
}

func (b batch) endMap() int { return min(b.firstMap+mapsPerRequest, b.maps) }

// measure first compares every byte with what was written. It returns each round's megabytes a second.
func (r reducers) measure(ctx context.Context, c shuffleCase) (samples, error) {
	var batches []batch
	for reducer := range c.reducers {
		for first := 0; first < c.maps; first += mapsPerRequest {
			batches = append(batches, batch{shuffleCase: c, reducer: reducer, firstMap: first})
		}
	}
	for _, b := range batches {
		if err := r.verify(ctx, b); err != nil {
			return nil, err
		}
	}
	_, err := r.round(ctx, batches, shuffleWarmUp)
	rates := make(samples, shuffleRounds)
	for i := 0; err == nil && i < len(rates); i++ {
		rates[i], err = r.round(ctx, batches, shuffleRound)
	}
	return rates, err
}

func (r reducers) verify(ctx context.Context, b batch) error {
	var body bytes.Buffer
	if err := r.fetch(ctx, b, &body, nil); err != nil {
		return err
	}
	// The partitions are of one size, and so are their headers.
	size := body.Len() / (b.endMap() - b.firstMap)
	for number := b.firstMap; number < b.endMap(); number++ {
		header, whole := bytes.CutSuffix(body.Next(size), b.partition(number, b.reducer))
		if !whole || !bytes.Contains(header, []byte(b.attempt(number))) {
			return fmt.Errorf("partition %d of %s is not what was written", b.reducer, b.attempt(number))
		}
	}
	return nil
}

func (r reducers) round(ctx context.Context, batches []batch, length time.Duration) (float64, error) {
	var next, fetched atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	begin := time.Now()
	for range fetchers {
		group.Go(func() error {
			buffer := make([]byte, 256<<10)
			for time.Since(begin) < length {
				b := batches[int(next.Add(1))%len(batches)]
				// The wrapper hides io.Discard's own small buffer.
				if err := r.fetch(ctx, b, struct{ io.Writer }{io.Discard}, buffer); err != nil {
					return err
				}
				fetched.Add(int64((b.endMap() - b.firstMap) * b.partitionBytes))
			}
			return nil
		})
	}
	err := group.Wait()
	return float64(fetched.Load()) / 1e6 / time.Since(begin).Seconds(), err
}

func signForJob(text string) string {
	mac := hmac.New(sha1.New, []byte(jobSecret))
	mac.Write([]byte(text))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func (r reducers) fetch(ctx context.Context, b batch, into io.Writer, buffer []byte) error {
	var attempts []string
	for number := b.firstMap; number < b.endMap(); number++ {
		attempts = append(attempts, b.attempt(number))
	}
	signed := fmt.Sprintf("%d/mapOutput?job=%s&reduce=%d&map=%s", r.port, r.job, b.reducer, strings.Join(attempts, ","))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.scheme+"://localhost:"+signed, nil)
	if err != nil {
		return err
	}
	signature := signForJob(signed)
	request.Header = http.Header{"name": {"mapreduce"}, "version": {"1.0.0"}, "UrlHash": {signature}}
	response, err := r.transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.Header.Get("ReplyHash") != signForJob(signature) {
		cause, _ := io.ReadAll(io.LimitReader(response.Body, 500))
		return fmt.Errorf("the shuffle's answer is not signed: %s: %q", response.Status, cause)
	}
	n, err := io.CopyBuffer(into, response.Body, buffer)
	if least := int64(len(attempts) * b.partitionBytes); err == nil && n < least {
		return fmt.Errorf("the shuffle's answer has %d bytes, short of the partitions' %d", n, least)
	}
	return err
}

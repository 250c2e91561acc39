package lab

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

const pollInterval = 100 * time.Millisecond

// loopbackClient ignores proxy variables, and keeps no connection to a daemon that may restart.
var loopbackClient = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// await polls until condition returns nil. It gives up when ctx ends or a daemon dies.
func (l *Lab) await(ctx context.Context, condition func() error) error {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		unmet := condition()
		if unmet == nil {
			return nil
		}
		if err := l.Check(); err != nil {
			return err
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", context.Cause(ctx), unmet)
		}
	}
}

func getJSON(ctx context.Context, url string, into any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "application/json")
	response, err := loopbackClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, response.Status)
	}
	if err := json.NewDecoder(response.Body).Decode(into); err != nil {
		return fmt.Errorf("%s: %w", url, err)
	}
	return nil
}

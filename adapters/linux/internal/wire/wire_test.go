package wire

import (
	"context"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"bobbin/adapters/linux/internal/linuxtest"
)

var (
	must    = linuxtest.Must
	refused = linuxtest.Refused
)

func connect(t *testing.T, handle Handler[string, string]) *Client[string, string] {
	near, far, err := Pair()
	must(t, err)
	served := make(chan error, 1)
	go func() {
		wait, err := Serve(far, handle)
		wait()
		served <- err
	}()
	client, err := Dial[string, string](near)
	must(t, err)
	t.Cleanup(func() {
		client.Close()
		must(t, <-served)
	})
	return client
}

// echo fails for what starts with "!", and makes too much of "grow".
func echo(_ context.Context, request string, _ *os.File) (string, *os.File, error) {
	if text, fails := strings.CutPrefix(request, "!"); fails {
		return "", nil, errors.New(text)
	}
	if request == "grow" {
		request = strings.Repeat("x", maxMessage)
	}
	return request, nil, nil
}

func ask(t *testing.T, client *Client[string, string], request string) error {
	answer, _, err := client.Call(t.Context(), request, nil)
	if err == nil && answer != request {
		t.Errorf("the answer to %.20q is %.20q", request, answer)
	}
	return err
}

func TestConcurrentCallsGetTheirOwnAnswers(t *testing.T) {
	client := connect(t, echo)
	var all sync.WaitGroup
	for i := range 40 {
		all.Go(func() {
			// The larger ones do not fit in the socket's buffer.
			if err := ask(t, client, strings.Repeat("\xff"+strconv.Itoa(i), i*5000)); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
}

func TestAFailureEndsOnlyItsCall(t *testing.T) {
	client := connect(t, echo)
	refused(t, ask(t, client, strings.Repeat("x", maxMessage)), "over the limit")
	refused(t, ask(t, client, "grow"), "over the limit")
	refused(t, ask(t, client, "!because"), "because")
	refused(t, ask(t, client, "!"), "unknown error")
	must(t, ask(t, client, "still there"))
}

func TestFilesTravelBothWaysAndAreClosed(t *testing.T) {
	client := connect(t, func(_ context.Context, text string, pipe *os.File) (string, *os.File, error) {
		_, err := pipe.WriteString(text)
		null, openErr := os.Open(os.DevNull)
		return "", null, errors.Join(err, openErr)
	})
	reader, writer, err := os.Pipe()
	must(t, err)
	defer reader.Close()
	_, returned, err := client.Call(t.Context(), "written", writer)
	must(t, errors.Join(err, writer.Close(), returned.Close()))
	if content, err := io.ReadAll(reader); string(content) != "written" || err != nil { // it ends only with the last copy
		t.Errorf("the pipe had %q: %v", content, err)
	}
}

func TestACancelledCallStillGetsItsAnswer(t *testing.T) {
	callers, cancel := context.WithCancel(t.Context())
	client := connect(t, func(ctx context.Context, _ string, _ *os.File) (string, *os.File, error) {
		cancel()
		<-ctx.Done()
		return "gave up", nil, nil
	})
	if answer, _, err := client.Call(callers, "", nil); answer != "gave up" || err != nil {
		t.Errorf("got %q, %v", answer, err)
	}
}

func TestACallThatIsCancelledBeforeItLeavesArrivesCancelled(t *testing.T) {
	client := connect(t, func(ctx context.Context, _ string, _ *os.File) (string, *os.File, error) {
		return "", nil, ctx.Err()
	})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for range 200 { // a cancellation that followed its request would sometimes be in time
		_, _, err := client.Call(ctx, "", nil)
		refused(t, err, context.Canceled.Error())
	}
}

func TestALostConnectionEndsCallsOnBothSides(t *testing.T) {
	entered, cancelled := make(chan struct{}), make(chan struct{})
	client := connect(t, func(ctx context.Context, _ string, _ *os.File) (string, *os.File, error) {
		close(entered)
		<-ctx.Done()
		close(cancelled)
		return "", nil, nil
	})
	go func() {
		<-entered
		client.Close()
	}()
	for range 2 {
		if err := ask(t, client, ""); !errors.Is(err, ErrLost) {
			t.Errorf("got %v", err)
		}
	}
	<-cancelled
}

func TestAMalformedFrameEndsTheConnection(t *testing.T) {
	for frame, want := range map[string]string{"\x7f\xff\xff\xff": "over the limit", "\x00\x00\x00\x04\x03abc": "gob"} {
		near, far, err := Pair()
		must(t, err)
		_, err = near.WriteString(frame)
		must(t, errors.Join(err, near.Close()))
		wait, err := Serve(far, func(context.Context, string, *os.File) (string, *os.File, error) {
			t.Errorf("%q was taken for a request", frame)
			return "", nil, nil
		})
		wait()
		refused(t, err, want)
	}
}

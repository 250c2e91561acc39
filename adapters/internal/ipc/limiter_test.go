package ipc

import (
	"errors"
	"io"
	"testing"
)

func TestTheOldestStrangerMakesRoomAndNoClientDoes(t *testing.T) {
	f := newFixture()
	f.limiter.mostStrangers = 2
	early := f.serve(t).dial(t, ClientOptions{})
	wantEcho(t, early, "before")
	oldest, second := f.connect(t), f.connect(t)
	wantEcho(t, f.dial(t, ClientOptions{}), "through the crowd")
	if _, err := oldest.receive(); !errors.Is(err, io.EOF) {
		t.Errorf("the oldest stranger got %v", err)
	}
	must(t, greet(second, clientID{}, ClientOptions{}))
	must(t, second.write(callFrame(t, nil, 7, "echo")))
	if header := receiveHeader(t, second); header.GetCallId() != 7 {
		t.Errorf("the second stranger got %v", header)
	}
	wantEcho(t, early, "after")
}

func TestAClientPastTheLimitIsToldWhyUntilAnotherLeaves(t *testing.T) {
	f := newFixture()
	f.limiter.mostClients = 1
	first := f.serve(t).dial(t, ClientOptions{})
	wantEcho(t, first, "alone")
	l := f.connect(t)
	must(t, greet(l, clientID{}, ClientOptions{}))
	wantFatal(t, l, brokenStream.class, "has 1 clients already")
	first.Close()
	for err := io.EOF; err != nil; {
		_, err = call(t.Context(), f.dial(t, ClientOptions{}), "echo", "")
	}
}

func TestOneCallerCannotTakeEveryPlace(t *testing.T) {
	f := newFixture()
	f.limiter.mostPerCaller = 1
	wantEcho(t, f.serve(t).dial(t, ClientOptions{User: "alice"}), "first")
	l := f.connect(t)
	must(t, greet(l, clientID{}, ClientOptions{User: "alice"}))
	wantFatal(t, l, brokenStream.class, `"alice" has 1 connections`)
	wantEcho(t, f.dial(t, ClientOptions{User: "bob"}), "another")
}

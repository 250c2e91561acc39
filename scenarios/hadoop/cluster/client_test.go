package cluster

import (
	"encoding/json"
	"errors"
	"os"
	"testing"
	"time"

	"bobbin/scenarios/internal/lab"
)

// client is one run of testdata/Client.java.
type client struct {
	calls   *json.Encoder
	output  *os.File
	answers *json.Decoder
}

type call struct {
	Method    string
	App       string  `json:",omitempty"`
	Container string  `json:",omitempty"`
	User      string  `json:",omitempty"`
	From, To  string  `json:",omitempty"`
	Signal    string  `json:",omitempty"`
	Launch    *launch `json:",omitempty"`
	// Count is how many containers to ask for, if more than one.
	Count int `json:",omitempty"`
	GPUs  int `json:",omitempty"`
	// WrongToken is "node" or "container", to spoil the password of that token.
	WrongToken string `json:",omitempty"`
}

type launch struct {
	Command   string
	Env       map[string]string
	Resources []resource
	// Secret goes into the credentials, as "token" and as "key".
	Secret string `json:",omitempty"`
	// Services has the data for auxiliary services.
	Services map[string]string `json:",omitempty"`
	// Retries is how often it is run again after a failure.
	Retries int `json:",omitempty"`
}

type resource struct {
	Link, URL, Type, Visibility string
	// Age is how many milliseconds before the source's true time the request claims that it was modified.
	Age int
	// Pattern is for the type PATTERN.
	Pattern string
	// Upload marks it for the shared cache.
	Upload bool
}

type status struct {
	State       string
	Exit        int
	Diagnostics string
}

// answerPatience only keeps a broken test from hanging.
const answerPatience = 4 * time.Minute

func startClient(t *testing.T, l *lab.Lab) *client {
	t.Helper()
	java := l.Command(t.Context(), "", "testdata/Client.java")
	output, end, err := os.Pipe()
	must(t, err)
	defer end.Close()
	java.Stdout, java.Stderr = end, t.Output()
	input, err := java.StdinPipe()
	must(t, err)
	must(t, java.Start())
	t.Cleanup(func() {
		_ = java.Wait() // the test's context has killed it
		output.Close()
	})
	return &client{calls: json.NewEncoder(input), output: output, answers: json.NewDecoder(output)}
}

// try returns what Java threw, as "class: message". The call's result, if any, goes into value.
func (c *client) try(t *testing.T, request call, value any) (thrown string) {
	t.Helper()
	var answer struct {
		Value  json.RawMessage
		Thrown string
	}
	must(t, errors.Join(c.output.SetReadDeadline(time.Now().Add(answerPatience)), c.calls.Encode(request), c.answers.Decode(&answer)))
	if answer.Thrown == "" && value != nil {
		must(t, json.Unmarshal(answer.Value, value))
	}
	return answer.Thrown
}

func (c *client) do(t *testing.T, request call, value any) {
	t.Helper()
	if thrown := c.try(t, request, value); thrown != "" {
		t.Fatalf("%s %s: %s", request.Method, request.Container, thrown)
	}
}

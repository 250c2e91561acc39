package shuffle

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestAnAnswerIsFramedAndSigned(t *testing.T) {
	r := start(t, Options{})
	long := string(bytes.Repeat([]byte("x"), 300))
	r.output("a", "not this", "one", "nor this")
	r.output("b", "", long)
	request := r.request("job=" + job + "&reduce=1&map=a,b")
	got := r.do(r.client, request)
	if want := "\x01a\x03\x06\x01one" + "\x01b\x8e\x01\x2c\x8e\x02\x58\x01" + long; got.body != want || got.header.Get("Content-Length") != fmt.Sprint(len(want)) {
		t.Errorf("the answer is %q with %v, want %q", got.body, got.header, want)
	}
	if got.header.Get("ReplyHash") != signed(secret, request.Header.Get("UrlHash")) || got.header.Get("name") != "mapreduce" || !got.closed {
		t.Errorf("the headers are %v; closed: %t", got.header, got.closed)
	}
}

func TestPartitionsOfEverySizeArriveWhole(t *testing.T) {
	for _, avoid := range []bool{false, true} {
		r := start(t, Options{AvoidSendfile: avoid})
		var want []byte
		var maps string
		random := rand.NewChaCha8([32]byte{})
		for i, size := range []int64{bufferSize - 12, 0, 1, bufferSize, leastForSendfile - 1, leastForSendfile, 4 << 20, 7, 8<<20 + 1, 0} {
			share, attempt := make([]byte, size), fmt.Sprint("m", i)
			_, _ = random.Read(share)
			r.output(attempt, "before", string(share), "after")
			want, maps = append(appendHeader(want, attempt, partition{raw: 2 * size, stored: size}, 1), share...), maps+attempt+","
		}
		if got := r.fetch(maps); got.body != string(want) {
			t.Errorf("without sendfile: %t: the answer has %d bytes, which are not the %d expected", avoid, len(got.body), len(want))
		}
	}
}

func TestBadRequestsGetNoData(t *testing.T) {
	r := start(t, Options{})
	r.output("a", "", "data")
	const good = "job=" + job + "&reduce=1&map=a"
	for query, want := range map[string]reply{
		"job=" + job + "&reduce=1":                  {status: 400, body: "at least one map"},
		good + "&reduce=1":                          {status: 400, body: "one reduce"},
		"job=" + job + "&reduce=-1&map=a":           {status: 400, body: "not a reducer's number"},
		"job=7&reduce=1&map=a":                      {status: 400, body: "not a job's id"},
		"job=job_1700000000000_0008&reduce=1&map=a": {status: 401, body: "no job token"},
		"job=job_1700000000000_0009&reduce=1&map=a": {status: 401, body: "no job token"},
		"job=" + job + "&reduce=2&map=a":            {status: 500, body: "output for 2 reducers"},
		good + ",absent":                            {status: 500, body: "no such file"},
	} {
		r.do(r.client, r.request(query)).want(t, want.status, want.body)
	}
	for _, c := range []struct {
		status int
		spoil  func(*http.Request)
	}{
		{405, func(q *http.Request) { q.Method = http.MethodPost }},
		{400, func(q *http.Request) { q.Header.Set("Version", "2.0.0") }},
		{401, func(q *http.Request) { q.Header.Del("UrlHash") }},
		{401, func(q *http.Request) { q.URL.RawQuery += ",a" }},
		{401, func(q *http.Request) {
			q.Header.Set("UrlHash", signed("guess", fmt.Sprint(r.port, "/mapOutput?", good)))
		}},
	} {
		request := r.request(good)
		c.spoil(request)
		if got := r.do(r.client, request); got.status != c.status || got.header.Get("ReplyHash") != "" {
			t.Errorf("%s %s with %v got %+v, want the status %d", request.Method, request.URL, request.Header, got, c.status)
		}
	}
}

func TestABadIndexGetsAnError(t *testing.T) {
	r := start(t, Options{})
	r.output("a", "", "data")
	flipped := indexOf(partition{}, partition{stored: 4})
	flipped[47] ^= 1
	for _, c := range []struct {
		cause string
		index []byte
	}{
		{"not whole records", nil},
		{"not whole records", flipped[1:]},
		{"checksum is wrong", flipped},
		{"does not lie within", indexOf(partition{}, partition{offset: 1, stored: 4})},
		{"does not lie within", indexOf(partition{}, partition{offset: -1, stored: 1})},
		{"does not lie within", indexOf(partition{}, partition{raw: -1})},
		{"does not lie within", indexOf(partition{}, partition{offset: math.MaxInt64, stored: math.MaxInt64})},
	} {
		r.write("a.index", c.index)
		r.fetch("a").want(t, 500, c.cause)
	}
	must(t, os.Truncate(filepath.Join(r.dir, "a.index"), 1<<32))
	r.fetch("a").want(t, 500, "more than 1048576 reducers")
}

func TestDataThatShrinksIsNeverPassedOffAsWhole(t *testing.T) {
	r := start(t, Options{IndexCacheBytes: 1 << 20})
	r.output("a", "", string(make([]byte, 2*leastForSendfile)))
	r.fetch("a").want(t, 200, "")
	must(t, os.Truncate(filepath.Join(r.dir, "a"), 10))
	response, err := r.client.Do(r.request("job=" + job + "&reduce=1&map=a"))
	must(t, err)
	defer response.Body.Close()
	if _, err := new(bytes.Buffer).ReadFrom(response.Body); err == nil {
		t.Error("the answer ends as if it were whole")
	}
	r.fetch("a").want(t, 500, "does not lie within")
}

func TestTheIndexCacheKeepsWhatWasUsedLast(t *testing.T) {
	r := start(t, Options{IndexCacheBytes: 800} /* two indexes and their names */)
	for _, attempt := range []string{"a", "b", "c"} {
		r.output(attempt, "", "data")
	}
	for _, step := range []struct {
		maps  string
		reads int32
	}{{"a,b", 2}, {"b,a", 0}, {"c", 1}, {"a", 0}, {"b", 1}} {
		r.fetch(step.maps).want(t, 200, "data")
		if got := r.indexRead.Swap(0); got != step.reads {
			t.Errorf("for %s, %d indexes were read, want %d", step.maps, got, step.reads)
		}
	}
}

func TestReducersAreToldToComeBack(t *testing.T) {
	r := start(t, Options{MaxConnections: 1})
	r.output("a", "", "data")
	r.starting.Store(true)
	if got := r.fetch("a"); got.status != 429 || got.header.Get("Retry-After") != "1000" {
		t.Errorf("a node that is starting answers %+v", got)
	}
	r.starting.Store(false)

	holder := newClient(t)
	for range 2 {
		got := r.do(holder, r.request("job="+job+"&reduce=1&map=a&keepAlive=true"))
		if got.status != 200 || got.closed || got.header.Get("Keep-Alive") != "timeout=3600" {
			t.Errorf("a reducer that keeps its connection gets %+v", got)
		}
		r.fetch("a").want(t, 429, "1 connections already")
	}
	holder.CloseIdleConnections()
	got := r.fetch("a")
	for got.status == 429 { // until the server has seen the connection end
		got = r.fetch("a")
	}
	got.want(t, 200, "data")
}

func TestTezWaitsForItsTurnSinceItCannotComeBack(t *testing.T) {
	r := start(t, Options{MaxConnections: 1})
	r.output("a", "", "data")
	fetchAfter := func(relief func()) {
		before, answer := r.asked.Load(), make(chan reply, 1)
		go func() {
			defer close(answer)
			answer <- r.do(r.client, r.request("job="+job+"&dag=1&reduce=1&map=a"))
		}()
		for r.asked.Load() == before && len(answer) == 0 {
			runtime.Gosched()
		}
		relief()
		(<-answer).want(t, 200, "data")
	}
	r.starting.Store(true)
	fetchAfter(func() { r.starting.Store(false) })

	holder := newClient(t)
	r.do(holder, r.request("job="+job+"&dag=1&reduce=1&map=a&keepAlive=true")).want(t, 200, "data")
	fetchAfter(func() {
		r.fetch("a").want(t, 429, "1 connections already")
		holder.CloseIdleConnections()
	})
}

func TestADamagedTokenHasNoPassword(t *testing.T) {
	const token = "\x02id\x8f\x06" + secret
	for size := range len(token) {
		if got := tokenPassword([]byte(token[:size])); len(got) > 0 {
			t.Errorf("the first %d bytes have the password %q", size, got)
		}
	}
	if got := tokenPassword([]byte("\x00\xff" + secret)); len(got) > 0 {
		t.Errorf("a negative length gives the password %q", got)
	}
	if got := string(tokenPassword([]byte(token))); got != secret {
		t.Errorf("the password is %q", got)
	}
}

package shuffle

import (
	"fmt"
	"strings"
	"testing"

	"bobbin/adapters/internal/writable"
)

const dag = "job=" + job + "&dag=1"

func TestTezGetsAllHeadersOfARangeAndThenItsData(t *testing.T) {
	r := start(t, Options{Tez: true})
	r.output("dag_1-a", "not this", "one", "", "three", "nor this")
	r.write("dag_1-b", []byte("cba"))
	r.write("dag_1-b.index", indexOf(partition{}, partition{2, 1, 1}, partition{1, 1, 1}, partition{0, 1, 1}))
	for query, want := range map[string]string{
		"&reduce=1&map=a": "\x01" + "\x01a\x03\x06\x01" + "one",
		"&reduce=2&map=a": "\x01" + "\x01a\x00\x00\x02",
		"&reduce=1-3&map=a,b": "\x03" + "\x01a\x03\x06\x01" + "\x01a\x00\x00\x02" + "\x01a\x05\x0a\x03" + "onethree" +
			"\x03" + "\x01b\x01\x01\x01" + "\x01b\x01\x01\x02" + "\x01b\x01\x01\x03" + "abc",
	} {
		if got := r.do(r.client, r.request(dag+query)); got.body != want {
			t.Errorf("%s: the answer is %d %q, want %q", query, got.status, got.body, want)
		}
	}
}

func TestAWideRangeArrivesWhole(t *testing.T) {
	const count = 60_000 // whose headers alone overflow the buffer
	r := start(t, Options{Tez: true})
	shares, want := make([]string, count), writable.AppendNumber(nil, count)
	for i := range shares {
		shares[i] = fmt.Sprint(i)
		size := int64(len(shares[i]))
		want = appendHeader(want, "a", partition{raw: 2 * size, stored: size}, i)
	}
	r.output("dag_1-a", shares...)
	if got := r.do(r.client, r.request(fmt.Sprint(dag, "&map=a&reduce=0-", count-1))); got.body != string(want)+strings.Join(shares, "") {
		t.Errorf("the answer is %d with %d bytes, which are not the expected ones", got.status, len(got.body))
	}
}

func TestBadRequestsOfTez(t *testing.T) {
	r := start(t, Options{Tez: true})
	r.output("dag_1-a", "", "data")
	for query, want := range map[string]reply{
		"job=" + job + "&reduce=1&map=a":            {status: 400, body: "not a DAG's number"},
		"job=" + job + "&dag=..&reduce=1&map=a":     {status: 400, body: "not a DAG's number"},
		dag + "&reduce=1-0&map=a":                   {status: 400, body: "not a reducer's number"},
		dag + "&reduce=1&map=../output/a":           {status: 400, body: "not the id of a map's attempt"},
		dag + "&reduce=0-2&map=a":                   {status: 500, body: "output for 2 reducers"},
		dag + "&reduce=1&map=gone":                  {status: 500, body: "no such file"},
		dag + "&reduce=1&map=a,gone&keepAlive=true": {status: 200, body: "DISK_ERROR_EXCEPTION: "},
		dag + "&taskAttemptAction=delete&map=":      {status: 400, body: "not the id of a map's attempt"},
		dag + "&vertexAction=delete":                {status: 400, body: "not a vertex's number"},
	} {
		r.do(r.client, r.request(query)).want(t, want.status, want.body)
	}
}

func TestOnlySignedDeletionsAreMade(t *testing.T) {
	r := start(t, Options{Tez: true})
	for query, want := range map[string]string{
		"dagAction=delete&" + dag:                            "dag_1",
		"vertexAction=delete&" + dag + "&vertex=02":          "dag_1/output/attempt_1700000000000_0007_1_02_*",
		"taskAttemptAction=delete&" + dag + "&map=attempt_x": "dag_1/output/attempt_x*",
	} {
		forged := r.request(query)
		forged.Header.Set("UrlHash", signed("guess", fmt.Sprint(r.port, "/mapOutput?", query)))
		r.do(r.client, forged).want(t, 401, "UrlHash")
		if len(r.removed) > 0 {
			t.Fatalf("%s was removed for a stranger", <-r.removed)
		}
		r.do(r.client, r.request(query)).want(t, 200, "")
		if got := <-r.removed; got != want {
			t.Errorf("%s removes %s, want %s", query, got, want)
		}
	}
}

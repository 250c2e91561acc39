package porttest

import (
	"reflect"
	"testing"

	"bobbin/domain"
)

// Wait lets time pass, real or simulated, until done reports true. It fails the test if that never happens.
type Wait func(what string, done func() bool)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustFail(t *testing.T, what string, err error) {
	t.Helper()
	if err == nil {
		t.Fatalf("%s succeeded", what)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func app(seq int32) domain.AppID { return domain.AppID{Cluster: 1_700_000_000_000, Seq: seq} }

func container(appSeq int32, seq int64) domain.ContainerID {
	return domain.ContainerID{Attempt: domain.AttemptID{App: app(appSeq), Seq: 1}, Seq: seq}
}

package notice_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"bobbin/domain"
	"bobbin/domain/notice"
)

func started() *notice.Queue {
	var q notice.Queue
	q.Observe(time.Time{}, domain.Started{}, nil)
	return &q
}

func step(q *notice.Queue, effects ...domain.Effect) {
	q.Observe(time.Time{}, domain.TimerFired{}, effects)
}

func containerOf(app int32, seq int64) domain.ContainerID {
	return domain.ContainerID{Attempt: domain.AttemptID{App: domain.AppID{Seq: app}}, Seq: seq}
}

func begin(q *notice.Queue, id domain.ContainerID) {
	step(q, domain.Save{Record: domain.AppRecord{ID: id.App()}}, domain.Save{Record: domain.ContainerRecord{Spec: &domain.ContainerSpec{ID: id}}})
}

func end(q *notice.Queue, id domain.ContainerID) {
	step(q, domain.Changed{Subject: id.Subject(), Transition: domain.Transition{To: domain.ContainerCleaning}})
}

func want(t *testing.T, q *notice.Queue, notices ...string) {
	t.Helper()
	var got []string
	for n, found := q.First(); found; n, found = q.First() {
		got = append(got, fmt.Sprint(n.Kind, " ", n.App.Seq))
		q.Taken()
	}
	if !slices.Equal(got, notices) {
		t.Errorf("got %.200q, want %q", got, notices)
	}
}

func TestANoticeOfWhichTwoListenersHaveDiedIsDropped(t *testing.T) {
	for deaths, left := range [][]string{{"ended 1"}, {"ended 1"}, nil} {
		q := started()
		begin(q, containerOf(1, 1))
		want(t, q, "begun 1")
		end(q, containerOf(1, 1))
		for range deaths {
			q.First()
			q.Restart()
		}
		want(t, q, left...)
	}
}

func TestAListenerThatFallsBehindIsReplacedAndMissesNoApplicationsEnd(t *testing.T) {
	q := started()
	begin(q, containerOf(1, 1))
	end(q, containerOf(1, 1))
	step(q, domain.Changed{Subject: domain.AppID{Seq: 1}.Subject(), Transition: domain.Transition{To: domain.AppCleaning}})
	begin(q, containerOf(2, 1))
	for seq := range int64(notice.Most) {
		begin(q, containerOf(3, seq))
		end(q, containerOf(3, seq))
	}
	if !q.Lost() {
		t.Fatal("the queue has no bound")
	}
	q.Restart()
	want(t, q, "begun 2", "finished 1")
}

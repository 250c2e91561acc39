package domain_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"bobbin/domain"
)

func TestIDsPrintAsHadoopsDo(t *testing.T) {
	attempt := domain.AttemptID{App: domain.AppID{Cluster: 1410901177871, Seq: 1}, Seq: 1}
	for got, want := range map[string]string{
		attempt.App.String(): "application_1410901177871_0001",
		attempt.String():     "appattempt_1410901177871_0001_000001",
		domain.ContainerID{Attempt: attempt, Seq: 5}.String():          "container_1410901177871_0001_01_000005",
		domain.ContainerID{Attempt: attempt, Seq: 17<<40 | 5}.String(): "container_e17_1410901177871_0001_01_000005",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestIDsOfAnySizeArePadded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		app := domain.AppID{Cluster: rapid.Int64().Draw(t, "cluster"), Seq: rapid.Int32().Draw(t, "app")}
		if got, want := app.String(), fmt.Sprintf("application_%d_%04d", app.Cluster, app.Seq); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestEverySubjectSurvivesItsText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		app := domain.AppID{Cluster: rapid.Int64().Draw(t, "cluster"), Seq: rapid.Int32().Draw(t, "app")}
		id := domain.ContainerID{Attempt: domain.AttemptID{App: app, Seq: rapid.Int32().Draw(t, "attempt")}, Seq: rapid.Int64().Draw(t, "container")}
		for _, want := range []domain.Subject{
			{}, app.Subject(), id.Subject(), domain.UID(rapid.Uint32().Draw(t, "uid")).Subject(), domain.ResourceID(rapid.Uint64().Draw(t, "resource")).Subject(),
		} {
			var got domain.Subject
			if err := got.UnmarshalText([]byte(want.String())); err != nil || got != want {
				t.Fatalf("%s comes back as %s, %v", want, got, err)
			}
		}
	})
}

func TestOtherTextIsNoSubject(t *testing.T) {
	for _, text := range []string{"", "container_1_2", "application_1_1", "application_1_99999999999", "uid_-1", "container_e_1_0001_01_000001", "job_1_0001"} {
		if err := new(domain.Subject).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

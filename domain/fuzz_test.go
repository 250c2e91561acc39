package domain_test

import (
	"strings"
	"testing"

	"bobbin/domain"
)

func FuzzIDs(f *testing.F) {
	for _, seed := range []string{"container_e02_1700000000000_0001_01_000002", "application_1_0001", "appattempt_1_0001_000001"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		comesBack(t, text, domain.ParseAppID)
		comesBack(t, text, domain.ParseAttemptID)
		comesBack(t, text, domain.ParseContainerID)
	})
}

func comesBack[ID interface {
	comparable
	String() string
}](t *testing.T, text string, parse func(string) (ID, error)) {
	if id, err := parse(text); err == nil {
		if again, err := parse(id.String()); err != nil || again != id {
			t.Errorf("%q came back as %v, with %v", id.String(), again, err)
		}
	}
}

func FuzzAttributes(f *testing.F) {
	f.Add("os,STRING,debian-12.1: rack , STRING ,")
	f.Fuzz(func(t *testing.T, text string) {
		attributes, _ := domain.ParseAttributes(strings.Split(text, ":"))
		for _, a := range attributes {
			if again, err := domain.ParseAttributes([]string{a.Name + ",STRING," + a.Value}); err != nil || again[0] != a {
				t.Errorf("%+v came back as %+v, with %v", a, again, err)
			}
		}
	})
}

package profile

import (
	"strings"
	"testing"
)

func TestATicketMayComeOnlyByTheWayBetweenItsRealms(t *testing.T) {
	p, err := load(t, map[string]string{"krb5.conf": "[capaths]\nFAR.EXAMPLE = {\nHADOOP.CORP.TEST = EXAMPLE.ROOT\nHADOOP.CORP.TEST = CORP.TEST\n}\n" +
		"NEAR.CORP.TEST = {\nHADOOP.CORP.TEST = .\n}"})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		client, transited string
		allowed           bool
	}{
		{"CORP.TEST", "", true},
		{"EU.CORP.TEST", "CORP.TEST", true},
		{"PARIS.EU.CORP.TEST", "CORP.TEST,EU.", true},
		{"PARIS.EU.CORP.TEST", ",", true},
		{"EU.CORP.TEST", "US.CORP.TEST", false},
		{"EU.CORP.TEST", "CORP.TEST,US.", false},
		{"EU.CORP.TEST", "TEST", false},
		{"FAR.EXAMPLE", "EXAMPLE.ROOT,CORP.TEST", true},
		{"FAR.EXAMPLE", "EXAMPLE.ROOT,,CORP.TEST", false},
		{"NEAR.CORP.TEST", "CORP.TEST", false},
	} {
		if err := p.CheckTransit(c.client, "HADOOP.CORP.TEST", c.transited); (err == nil) != c.allowed {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func FuzzTransit(f *testing.F) {
	f.Add("A.B.C", "C,B.,,D.C")
	f.Fuzz(func(t *testing.T, client, transited string) {
		if err := (Profile{}).CheckTransit(client, "SERVER.TEST", transited+",STRANGER.INVALID"); err == nil && !strings.Contains(client, "STRANGER.INVALID") {
			t.Error("a stranger on the way is accepted")
		}
	})
}

package shortid

import (
	"testing"

	"bobbin/domain"
)

func TestAnIDIsKnownByItsBeginningOrItsLastNumbers(t *testing.T) {
	const id = "container_e03_1767225600000_0007_01_000012"
	for text, want := range map[string]bool{
		id: true, "12": true, "000012": true, "_000012": true, "7_1_12": true, "0007_01_000012": true, "e03_1767225600000_7_1_12": true, "container_e03_17": true,
		"2": false, "7_12": false, "17_1_12": false, "7_1": false, "12_": false, "0_e03_1767225600000_7_1_12": false, "application_17": false,
	} {
		if !IsPlausible(text) || Matches(text, id) != want {
			t.Errorf("%q: plausible is %t, and matching is not %t", text, IsPlausible(text), want)
		}
	}
	for _, text := range []string{"", "soon", "7 1", "container_x", "\x1b[2J"} {
		if IsPlausible(text) {
			t.Errorf("%q passes for a part of an id", text)
		}
	}
}

func FuzzMatches(f *testing.F) {
	f.Add("7_1_2", uint32(7), uint32(2))
	f.Fuzz(func(t *testing.T, text string, app, number uint32) {
		id := domain.ContainerID{Attempt: domain.AttemptID{App: domain.AppID{Cluster: 1, Seq: int32(app >> 1)}, Seq: 1}, Seq: int64(number)}.String()
		if text != "" && len(text) <= len(id) && Matches(text, id) && !IsPlausible(text) {
			t.Errorf("%q matches %s, and would be refused", text, id)
		}
	})
}

package workload

import "testing"

func TestMemoryIsReadInItsUsualSpellings(t *testing.T) {
	for text, want := range map[string]int64{
		"512": 512, "512m": 512, "512 MB": 512, "2G": 2048, "1.5GiB": 1536, "2Gi": 2048, "1t": 1 << 20,
		"0": 0, "-1": 0, "1,024": 0, "1.024": 0, "64k": 0, "999999999G": 0,
	} {
		got, err := ParseCapacity(text, "2", "")
		if want == 0 && err == nil || want > 0 && (err != nil || got.MemoryMB != want || got.VCores != 2) {
			t.Errorf("%q gives %+v and %v, want %d MB", text, got, err, want)
		}
	}
}

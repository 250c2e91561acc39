package oci

import (
	"strings"
	"testing"

	"bobbin/domain/images"
)

func TestTheLastLineWithATagCounts(t *testing.T) {
	first, second := strings.Repeat("a", 64), strings.Repeat("b", 64)
	list := "# c:1:" + first + "\na:1,r.test:5000/b:" + first + "\na:1:" + second + " # newer\nd:short\n"
	for tag, want := range map[string]string{"a:1": second, "r.test:5000/b": first, "a": "", "c:1": "", "d": ""} {
		if hash, err := HashOfTag(strings.NewReader(list), tag); hash != want || err != nil {
			t.Errorf("%s: got %q and %v", tag, hash, err)
		}
	}
}

func TestAListOfTagsPastItsLimitsIsRefused(t *testing.T) {
	line := strings.Repeat("#", 1<<20)
	_, err := HashOfTag(strings.NewReader(strings.Repeat(line+"\n", mostTagBytes>>20)), "a")
	wantError(t, "a long list", err, "more than 67108864 bytes")
	_, err = HashOfTag(strings.NewReader(strings.Repeat(line, 5)), "a")
	wantError(t, "a long line", err, "a line of more than")
}

func FuzzTags(f *testing.F) {
	f.Add("a,b:"+strings.Repeat("a", 64)+"#c\n", "b")
	f.Fuzz(func(t *testing.T, list, tag string) {
		if hash, _ := HashOfTag(strings.NewReader(list), tag); hash != "" && !images.IsHash(hash) {
			t.Errorf("the hash is %q", hash)
		}
	})
}

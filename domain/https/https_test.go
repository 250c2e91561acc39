package https_test

import (
	"testing"

	"bobbin/domain/https"
)

func TestBothSpellingsAreReadAndHadoopKnowsOne(t *testing.T) {
	for text, want := range map[string][2]https.Policy{
		"off": {https.Off, https.Off}, "None": {https.Off, https.Off}, "LENIENT": {https.Optional, https.Optional}, "STRICT": {https.Required, https.Required},
		"OPTIONAL": {https.Optional, https.Off}, "required": {https.Required, https.Off}, "strict": {https.Required, https.Off},
		"\tSTRICT\n": {https.Required, https.Off}, "": {"", https.Off}, "true": {"", https.Off},
	} {
		policy, err := https.ParsePolicy(text)
		if got := [2]https.Policy{policy, https.AsHadoopReads(text)}; got != want || (err != nil) != (policy == "") {
			t.Errorf("%q is %q with the error %v, want %q", text, got, err, want)
		}
	}
}

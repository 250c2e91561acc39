package fetch

import (
	"testing"

	"bobbin/domain"
)

func TestQualify(t *testing.T) {
	for _, c := range []struct{ defaultFS, scheme, authority, want string }{
		{"", "", "", "file://"},
		{"hdfs://nn:9000/", "", "", "hdfs://nn:9000"},
		{"hdfs://nn:9000", "HDFS", "", "hdfs://nn:9000"},
		{"hdfs://nn:9000", "", "other", "hdfs://other"},
		{"hdfs://nn:9000", "file", "", "file://"},
		{" nn:9000 ", "", "", "hdfs://nn:9000"},
		{"viewfs://table", "", "", "viewfs://table"},
		{"viewfs://table", "hdfs", "", "hdfs://"},
	} {
		scheme, authority, err := qualify(domain.Source{Scheme: c.scheme, Authority: c.authority}, map[string]string{"fs.defaultFS": c.defaultFS})
		if got := scheme + "://" + authority; err != nil || got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

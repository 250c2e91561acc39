package fsconf

import "testing"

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
		at, err := Place{Scheme: c.scheme, Authority: c.authority}.Qualify(map[string]string{"fs.defaultFS": c.defaultFS})
		if got := at.Scheme + "://" + at.Authority; err != nil || got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

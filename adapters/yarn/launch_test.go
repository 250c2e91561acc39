package yarn

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"bobbin/adapters/internal/pb"
	"bobbin/domain"
)

func TestResourcesAreOrderedAndKeepTheirGaps(t *testing.T) {
	entry := func(link string, resource *pb.LocalResource) *pb.StringLocalResourceMap {
		return &pb.StringLocalResourceMap{Key: &link, Value: resource}
	}
	got := decodeResources([]*pb.StringLocalResourceMap{
		entry("d", &pb.LocalResource{Type: new(pb.LocalResource_LocalResourceType(9)), Visibility: new(pb.LocalResource_LocalResourceVisibility(9))}),
		entry("c", &pb.LocalResource{Timestamp: new(int64(1))}),
		entry("b", &pb.LocalResource{ShouldBeUploadedToSharedCache: new(true)}),
		entry("a", nil),
		entry("c", &pb.LocalResource{Timestamp: new(int64(2))}),
	})
	want := []domain.ResourceRequest{{Link: "a"}, {Link: "b", Upload: true}, {Link: "c", Source: domain.Source{Modified: 2}}, {Link: "d"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestURLAuthority(t *testing.T) {
	for _, c := range []struct {
		host string
		port int32
		want string
	}{
		{"nn", 8020, "nn:8020"},
		{"service", -1, "service"},
		{"service", 0, "service"},
		{"", 8020, ""},
		{"::1", 8020, "[::1]:8020"},
		{"[::1]", -1, "[::1]"},
	} {
		if got := decodeURL(&pb.URL{Host: &c.host, Port: &c.port}).Authority; got != c.want {
			t.Errorf("host %q, port %d: %q, want %q", c.host, c.port, got, c.want)
		}
	}
}

func TestOnlyAContainersNameIsKeptOfUserInformation(t *testing.T) {
	for _, c := range []struct{ scheme, user, want string }{{"abfs", "data", "abfs://data@host"}, {"abfs", "a:secret", "abfs://host"}, {"hdfs", "alice", "hdfs://host"}} {
		if got := decodeURL(&pb.URL{Scheme: &c.scheme, UserInfo: &c.user, Host: new("host")}).String(); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

package objects

import (
	"path"
	"strings"
	"testing"

	"bobbin/adapters/internal/fsconf"
)

var site = AccessOf(fsconf.Settings{
	"bobbin.localizer.open-paths":   "s3a://main\ngs://team-*/jars/\nabfs://data@acme.dfs.core.windows.net/\ns3a://main/hr/jars\ns3://main/logs",
	"bobbin.localizer.closed-paths": "s3://main/logs/\ns3a://main/hr\nwasbs://data@acme.blob.core.windows.net/app-logs\ns3a://main/deep/er/logs",
})

func TestOnlyWhatIsOpenMayBeDownloaded(t *testing.T) {
	const closed, unopened, odd = "no job may download aggregated logs", "has not opened it", "backslash or a control"
	for want, places := range map[string][]string{
		"": {
			"s3a://main/a.jar", "s3://main/logs-old", "s3a://main/hr/jars/a", "s3a://main/deep/a", "s3a://main/a%20b%", "gs://team-a/jars",
			"wasb://data@acme.blob.core.windows.net/a", "abfss://data@ACME.dfs.core.windows.net/a",
		},
		closed: {
			"s3a://main/logs/bob/f", "s3://main/logs", "s3a://main/", "s3a://main", "s3a://main/deep", "s3a://main/hr/pay", "s3a://main/hr/jars/../pay",
			"s3a://main//logs/f", "s3a://main/a/../logs/f", "s3a://main/LOGS/f", "s3a://main/%6cogs/f", "s3a://main/a/%252e%252e/logs/f", "s3a://MAIN/logs/f",
			"abfs://data@acme.dfs.core.windows.net/app-logs/f", "abfs://data@acme.dfs.core.windows.net/app-logs./f", "abfs://data@acme.dfs.core.windows.net/.../app-logs/f",
		},
		unopened: {
			"s3a://other/a", "gs://main/a", "s3a://Main/a", "gs://team-a/jars2", "gs://team-a/JARS/a", "gs://team-a/jars/%2e%2e/a", "gs://team-a/",
			"abfs://data@acme.dfs.core.windows.net.evil.test/a", "abfs://data@acme.dfs.core.windows.net:444/a", "abfs://other@acme.dfs.core.windows.net/a",
			"wasb://data@acme-secondary.blob.core.windows.net/a",
		},
		odd: {`abfs://data@acme.dfs.core.windows.net/app-logs\f`, "s3a://main/logs\x00/f", "s3a://main/logs%5cf"},
	} {
		for _, place := range places {
			if err := site.Check(fsconf.ParsePlace(place)); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", place, err, want)
			}
		}
	}
}

func FuzzAccess(f *testing.F) {
	f.Add("/a/../logs/f")
	f.Fuzz(func(t *testing.T, name string) {
		if clean := path.Clean("/" + name); site.Check(fsconf.Place{Scheme: "s3a", Authority: "main", Path: name}) == nil && (clean == "/" || strings.HasPrefix(clean+"/", "/logs/")) {
			t.Errorf("%q leads to the logs", name)
		}
	})
}

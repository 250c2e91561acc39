package fetch_test

import (
	"context"
	"net/http"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"bobbin/adapters/fetch"
	"bobbin/domain"
)

// atServer returns a request of that scheme, and the settings that send it to address.
func atServer(scheme, address string, stall time.Duration) (fetch.Options, fetch.Request) {
	request := remoteRequest(scheme, address, "/f")
	request.Source.Modified = domain.AnyTime
	if bucket, inStore := map[string]string{"s3a": "bucket", "gs": "bucket", "wasb": "bucket@account"}[scheme]; inStore {
		request.Source.Authority = bucket
	}
	return fetch.Options{Stall: stall, Settings: map[string]string{
		"fs.s3a.endpoint": "http://" + address, "fs.s3a.endpoint.region": "here", "fs.s3a.access.key": "id", "fs.s3a.secret.key": "secret",
		"fs.gs.storage.root.url": "http://" + address, "fs.gs.auth.type": "UNAUTHENTICATED",
		"fs.azure.abfs.endpoint": address, "fs.azure.account.key": "c2VjcmV0", "bobbin.localizer.open-paths": scheme + "://*",
	}}, request
}

// wantTimeOut accepts the limit of one connection or of the whole download, whichever came first.
func wantTimeOut(t *testing.T, got outcome) {
	t.Helper()
	if got.err == nil || !regexp.MustCompile("i/o timeout|no progress").MatchString(got.err.Error()) {
		t.Errorf("got %v, want a time-out", got.err)
	}
}

func TestEverySchemeGivesUpOnSilence(t *testing.T) {
	for _, scheme := range []string{"http", "https", "webhdfs", "swebhdfs", "s3a", "gs", "wasb"} {
		ctx, cancel := context.WithCancel(t.Context())
		options, request := atServer(scheme, silentServer(t, cancel), time.Hour)
		wantCancelled(t, runWith(ctx, t, options, request))
		cancel()

		options.Stall = 150 * time.Millisecond
		wantTimeOut(t, runWith(t.Context(), t, options, request))
	}
}

func TestEverySchemeGivesUpOnAStalledBody(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("op") == "GETFILESTATUS" {
			writeStatus(w, "FILE", 1)
			return
		}
		w.Header().Set("Last-Modified", packedAt.Format(http.TimeFormat))
		w.Header().Set("Content-Length", "6")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	for _, scheme := range []string{"http", "webhdfs", "s3a", "gs", "wasb"} {
		options, request := atServer(scheme, address, 150*time.Millisecond)
		wantTimeOut(t, runWith(t.Context(), t, options, request))
	}
}

func TestMountTablesAndSwitches(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, "echo 1 > f")
	const table = "fs.viewfs.mounttable.t."
	target := "file://" + dir
	request := requestFor(filepath.Join(dir, "f"), domain.File)
	request.Source.Scheme, request.Source.Path = "", "/a/f"
	with := func(settings map[string]string) outcome {
		settings["fs.defaultFS"] = "viewfs://t/"
		return runWith(t.Context(), t, fetch.Options{Settings: settings}, request)
	}
	for _, settings := range []map[string]string{
		{table + "link./a": target, table + "homedir": "/home", fetch.SchemesKey: "viewfs, file"},
		{table + "link./a": target, table + "linkMerge./b": target, table + "linkNfly.minReplication=1./c": target, table + "linkRegex.^/d": target},
		{table + "link./a/f": target + "/f"},
		{table + "link./a": "viewfs:///b", table + "link./b": target},
	} {
		with(settings).wantTree(t, listing{".": "1\n"})
	}
	for want, settings := range map[string]map[string]string{
		`the mount table "t": it has no entry`: {},
		`nothing is mounted at "/a"`:           {table + "link./b": target},
		"the table's own directories":          {table + "link./a/f/g": target},
		"at file://" + dir + "/b/f: no such":   {table + "link./a": target + "/b"},
		"under a linkMerge":                    {table + "linkMerge./a": target + "," + target},
		"under a linkNfly":                     {table + "linkNfly.minReplication=1./a": target},
		"under a linkRegex":                    {table + "link./a": target, table + `linkRegex.replaceresolveddstpath:_:-#.^/(?<n>\w+)`: target},
		"both a linkMergeSlash and other":      {table + "link./a": target, table + "linkMergeSlash": target},
		"lnik./a: it is no kind of link":       {table + "lnik./a": target},
		"for / there is linkMergeSlash":        {table + "link./": target},
		"lead round in a loop":                 {table + "link./a": "viewfs://t/a"},
		`scheme "gopher" is not supported`:     {table + "link./a": "gopher://localhost/"},
		`scheme "file" is switched off`:        {table + "link./a": target, fetch.SchemesKey: "viewfs,hdfs"},
		`scheme "viewfs" is switched off`:      {table + "link./a": target, fetch.SchemesKey: "file"},
		"nested mount points are switched off": {
			table + "link./a": target, table + "link./a/b": target, "fs.viewfs.mounttable.nested.mount.point.supported": "false",
		},
	} {
		with(settings).wantError(t, want)
	}

	request.Source.Scheme, request.Source.Authority = "hdfs", "t"
	with(map[string]string{table + "link./a": target, "fs.hdfs.impl": "org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme"}).
		wantError(t, "only for viewfs: URLs")
}

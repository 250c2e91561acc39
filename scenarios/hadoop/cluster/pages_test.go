package cluster

import (
	"cmp"
	"flag"
	"fmt"
	"html"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var screenshot = flag.String("screenshot", "", "with BOBBIN_LONG, write the overview of 1,000 containers to `FILE`")

func (c *cluster) linksToThePages(t *testing.T) {
	n := c.startNode(t, "yarn.nodemanager.container-monitor.interval-ms=100", "yarn.admin.acl=dr.who")
	app, words := n.submit("alice"), resource{Link: "words", URL: n.publish(t)["file"] + "/words", Type: "FILE", Visibility: "PUBLIC"}
	running, retired := app.startPaused(pause, words), app.start(script("echo last words; exit 3"))
	retired.wantExit(3)
	n.await("a measurement and a retirement", func() bool {
		running.completion()
		_, live := get(t, n.webRoot()+"/node/container/"+running.id)
		status, _ := get(t, n.webRoot()+"/ws/v1/node/containers/"+retired.id)
		return strings.Contains(live, "At its peak") && status == 404
	})

	toNode := regexp.MustCompile(`href=["'](?:http:)?//` + regexp.QuoteMeta(n.Setting("yarn.nodemanager.webapp.address")) + `([^"']*)`)
	logs, attempt := "/node/containerlogs/"+running.id+"/alice", strings.Replace(app.id, "application", "appattempt", 1)+"_000001"
	pages := map[string]string{}
	for page, want := range map[string][]string{"nodes": {""}, "appattempt/" + attempt: {"", logs}, "container/" + running.id: {"", logs}} {
		var got []string
		for _, link := range toNode.FindAllStringSubmatch(strings.ReplaceAll(n.fetch("/cluster/"+page), `\/`, "/"), -1) {
			got = append(got, link[1])
			n.crawl(pages, link[1])
		}
		if slices.Sort(got); !slices.Equal(slices.Compact(got), want) {
			t.Errorf("the ResourceManager's page %s links to %q, want %q", page, got, want)
		}
	}
	for path, phrases := range map[string][]string{
		"":                              {n.id(), ">healthy<", "1 running"},
		logs:                            {"Logs of", running.id},
		logs + "/stdout":                {"data-follow>\npaused\n"},
		"/node/allContainers":           {running.id, "/ 64 MiB"},
		"/node/container/" + running.id: {">launched<", words.URL},
		"/node/container/" + retired.id: {"status 3", ">failed<"},
		"/node/containerlogs/" + retired.id + "/alice/stdout": {"\">\nlast words\n"},
		"/node/application/" + app.id:                         {running.id, retired.id},
		fmt.Sprint("/node/pool/", n.plot.FirstUID):            {app.id, ">claimed<"},
		"/node/caches": {words.URL},
	} {
		_, content, found := strings.Cut(pages[path], "<main")
		if !found {
			t.Errorf("no link leads to %q, only to %q", path, slices.Sorted(maps.Keys(pages)))
		}
		wantPhrases(t, content, phrases...)
	}
	if status, body := get(t, n.webRoot()+"/health"); status != 200 || !strings.Contains(body, `"healthy": true`) {
		t.Errorf("/health: %d %s", status, body)
	}
}

var ownLink = regexp.MustCompile(`href="(/[^"]*)"`)

// crawl gathers a page and all that it leads to. Each must be there.
func (n *node) crawl(pages map[string]string, path string) {
	if _, seen := pages[path]; seen {
		return
	}
	status, body := get(n.t, n.webRoot()+path)
	if pages[path] = body; status != 200 {
		n.t.Errorf("%s: %d", path, status)
	}
	for _, link := range ownLink.FindAllStringSubmatch(body, -1) {
		n.crawl(pages, html.UnescapeString(link[1]))
	}
}

func (c *cluster) showsAThousand(t *testing.T) {
	n := c.newNode(t)
	n.set(n.poolOf(6), "bobbin.pool.wait-ms=1h", "yarn.nodemanager.resource.memory-mb=81920", "yarn.nodemanager.resource.cpu-vcores=1200")
	n.start()
	// The last submitter finds the pool exhausted.
	for i, user := range []string{"alice", "bob", "carol", "dmitri", "etl", "farah", "gus"} {
		app, count := n.submit(user), []int{310, 240, 180, 120, 90, 48, 12}[i]
		app.do(call{Method: "ask", Count: count}, nil)
		var ids []string
		n.await("the containers", func() bool {
			app.do(call{Method: "allocated"}, &ids)
			return len(ids) == count
		})
		for j, id := range ids {
			command := map[int]string{52: "exit 1", 17: "true", 18: "true", 70: "true"}[j%97]
			app.do(call{Method: "start", Container: id, Launch: new(script(cmp.Or(command, "exec sleep 3600")))}, nil)
		}
	}
	n.await("all to run, and to be measured", func() bool {
		_, metrics := get(t, n.webRoot()+"/metrics")
		_, least := get(t, n.webRoot()+"/node/allContainers?q=running&sort=memory")
		return strings.Contains(metrics, "bobbin_container_start_seconds_count 988\n") && strings.Count(least, "/ 64 MiB") == 100
	})
	for _, route := range []string{"/node", "/node/allContainers", "/metrics", "/ws/v1/node/containers"} {
		began := time.Now()
		status, body := get(t, n.webRoot()+route)
		if t.Logf("%s: %d bytes in %s", route, len(body), time.Since(began)); status != 200 {
			t.Errorf("%s: %d", route, status)
		}
	}
	var options []string
	if *screenshot != "" {
		options = append(options, "--screenshot="+*screenshot)
	}
	page := n.browse("", options...)
	wantPhrases(t, page, "data-scripted", "The pool of 6 is exhausted", "12 waiting", "It waits for a uid from a pool of 6")
	if squares := strings.Count(page, `tabindex="-1" href="/node/container/`); squares != 1000 {
		t.Errorf("the overview has %d squares", squares)
	}
}

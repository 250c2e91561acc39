package web

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"bobbin/domain"
)

func TestALogIsCutToTheSizeAskedFor(t *testing.T) {
	r := start(t)
	for size, content := range map[string]string{
		"": "0123456789", "0": "", "3": "012", "-3": "789", "99": "0123456789", "-99": "0123456789", "-9223372036854775808": "0123456789",
	} {
		r.get(stdout+"?size="+size).want(200, "LogLength:10\nLogContents:\n"+content+"End of LogType:stdout.This log file belongs to a running")
	}
	r.get(strings.Replace(stdout, running, finished, 1)).want(200, "Time:Wed Mar 04 05:06:07 +0000 2026\n", "9End of LogType:stdout.\n***")
	r.get(stdout+"?format=octet-stream").wantHeader("Content-Type", "application/octet-stream; charset=utf-8")
	long := strings.Repeat("0123456", 1<<19)
	r.write("stdout", long)
	r.get(stdout).want(200, "LogContents:\n"+long+"End")
}

func TestBadRequestsAreToldWhy(t *testing.T) {
	r := start(t)
	page := "/node/containerlogs/" + running + "/alice/stdout"
	r.get(stdout+"?size=1k").want(400, "whole number")
	r.get(stdout+"?format=html").want(400, "text or octet-stream")
	r.get(stdout+"x").want(404, "has no log")
	r.get(stdout+"%2F..%2Fstdout").want(404, "has no log")
	r.get(page+"?start=x").want(400, "whole number")
	r.get(page+"?start=5&end=2").want(400, "lies after")
	r.get("/ws/v1/node/containers/nonsense/logs").want(400, "not a container id")
	r.get("/ws/v1/node/containers/"+foreign+"/logs").want(404, "no logs of")
	r.get("/ws/v1/node/containers/"+foreign).want(404, "does not have")
	r.get("/ws/v1/node/apps/nonsense").want(400, "not an application id")
	r.get("/ws/v1/node/apps?state=asleep").want(400, "not a state")
}

func TestLogsThatHaveLeftAreRedirectedTo(t *testing.T) {
	r := start(t, restricted, func(o *Options, _ *Sources) {
		o.LogServer, o.LogService = "https://history/logs/", "https://timeline/ws"
	})
	for path, target := range map[string]string{
		"/ws/v1/node/containers/" + foreign + "/logs":                        "https://timeline/ws/containers/" + foreign + "/logs?redirected_from_node=true",
		stdout + "%3F?user.name=alice&nm.id=x":                               "https://timeline/ws/containers/" + running + "/logs/stdout%3F?redirected_from_node=true&user.name=alice",
		"/node/containerlogs/" + foreign + "/bob/stderr/?start=-9":           "https://history/logs/worker:8041/" + foreign + "/" + foreign + "/bob/stderr?start=-9",
		"/node/containerlogs/" + running + "/al?log.aggregation.type=remote": "https://history/logs/worker:8041/" + running + "/" + running + "/al?log.aggregation.type=remote",
	} {
		r.get(path).want(307).wantHeader("Location", target)
	}
	r.get(stdout).want(403)
}

func TestAPageShowsARangeAsText(t *testing.T) {
	r := start(t)
	const name, page = `"><img src=x>`, "/node/containerlogs/" + running + "/alice/"
	r.write(name, strings.Repeat("x", lastBytes)+"</pre><script>")
	r.get(page).want(200, "&lt;img", url.PathEscape(name)).lacks("<img")
	r.get(page+url.PathEscape(name)).want(200, "Bytes 14 to 65,550 of 65,550", "x&lt;/pre&gt;&lt;script&gt;</pre>").
		wantHeader("X-Content-Type-Options", "nosniff").wantHeader("Content-Security-Policy", contentPolicy()).lacks("<img", "x</pre>")
	r.get(page+"%3Cimg%3E").want(404, "&lt;img&gt;").lacks("<img")
	r.get(page+"stdout?start=2&end=-3").want(200, ">\n23456</pre>")
}

func TestStatusIsFilteredAndComesInBothFormats(t *testing.T) {
	r := start(t)
	r.get("/ws/v1/node/apps?state=RUNNING&user=alice").want(200, `"containerids":["`+running+`"]`)
	r.get("/ws/v1/node/apps?user=bob").want(200, `{"apps":{}}`)
	r.get("/ws/v1/node/apps?state=FINISHED").want(200, `{"apps":{}}`)
	r.get("/ws/v1/node/containers/"+finished).want(200, `"state":"DONE","exitCode":3`)
	r.get("/ws/v1/node/", "Accept: application/xml").want(200, "<nodeInfo><id>worker:8041</id>")
}

func TestTheTranslatedStatesExist(t *testing.T) {
	for _, names := range []map[string]string{appStates, containerStates} {
		if !slices.ContainsFunc(domain.Lifecycles(), func(l domain.Lifecycle) bool {
			for state := range names {
				if !slices.ContainsFunc(l.Transitions, func(edge domain.Transition) bool { return edge.From == state }) {
					return false
				}
			}
			return true
		}) {
			t.Errorf("no lifecycle has all the states of %v", names)
		}
	}
}

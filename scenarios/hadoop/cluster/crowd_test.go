package cluster

import (
	"errors"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// crowd is strangers who connect, and then say nothing or next to nothing.
type crowd struct {
	present atomic.Int64
	gone    sync.WaitGroup
}

// join adds one who sends a byte of its opening every second, and never comes to the end.
func (c *crowd) join(t *testing.T, address, opening string) {
	conn, err := net.Dial("tcp", address)
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	c.present.Add(1)
	c.gone.Go(func() {
		defer c.present.Add(-1)
		for answer := make([]byte, 512); ; {
			if opening != "" {
				_, _ = conn.Write([]byte(opening[:1]))
				opening = opening[1:]
			}
			_ = conn.SetReadDeadline(time.Now().Add(time.Second))
			if _, err := conn.Read(answer); err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
				return
			}
		}
	})
}

func (c *cluster) worksInACrowd(t *testing.T) {
	const each = 2000
	endless := strings.Repeat("a", 1000)
	n := c.newNode(t)
	spark := c.SparePort()
	n.set("yarn.nodemanager.aux-services=mapreduce_shuffle,spark_shuffle", "spark.shuffle.service.port="+spark)
	must(t, os.WriteFile(n.path("capped"), []byte("#!/bin/sh\nulimit -d 524288 && exec "+c.binary+` "$@"`), 0o755))
	n.startBy(n.path("capped"))
	alone := n.process().Descriptors()
	strangers := &crowd{}
	for address, opening := range map[string]string{
		c.Setting("yarn.nodemanager.address"):              "hrpc\x09\x00\xdf\x00\x01\xff\xff" + endless,
		c.Setting("yarn.nodemanager.webapp.address"):       "GET /" + endless,
		"127.0.0.1:" + c.Setting("mapreduce.shuffle.port"): "GET /mapOutput?" + endless,
		"127.0.0.1:" + spark:                               "\x00\x00\x00\x00\x00\xff\xff\xff\x03" + endless,
	} {
		for range each / 2 {
			strangers.join(t, address, "")
			strangers.join(t, address, opening)
		}
	}
	app := n.submit("alice")
	app.start(script("exit 3")).wantExit(3) // which takes a call and two heartbeats
	if left := strangers.present.Load(); left < each {
		t.Errorf("only %d strangers were left when the container had run", left)
	}
	app.finish()
	n.await("the strangers to be dropped", func() bool { return strangers.present.Load() == 0 })
	n.await("their descriptors to be closed", func() bool { return n.process().Descriptors() <= alone+1 }) // the application's client stays
	if log := n.log(); strings.Contains(log, "cannot reach") || len(log) > 64<<10 {
		t.Errorf("the node has missed a heartbeat, or lets strangers fill its log: %.3000s", log)
	}
}

package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"

	"golang.org/x/sys/unix"

	"bobbin/scenarios/internal/lab"
)

// archiveWarmUps are for the client, since the node has had its own.
const archiveWarmUps = 3

// putDistribution packs the Go distribution, as go.tar.gz, again.tar.gz and go.zip. Only the submitter can read them.
func putDistribution(ctx context.Context, l *lab.Lab) error {
	progress("Packing the Go distribution")
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return err
	}
	trees := []fs.FS{os.DirFS(strings.TrimSpace(string(root))), fstest.MapFS{"last": lastFile}}
	tarball, zipped := filepath.Join(l.Dir(), "go.tar.gz"), filepath.Join(l.Dir(), "go.zip")
	defer os.Remove(tarball)
	defer os.Remove(zipped)
	packing := make(chan error)
	go func() { packing <- writeFile(zipped, zipOf(trees...)) }()
	if err := errors.Join(writeFile(tarball, tarballOf(trees...)), <-packing); err != nil {
		return err
	}
	for _, args := range [][]string{{tarball, zipped, "."}, {tarball, "again.tar.gz"}} {
		if output, err := l.Command(ctx, submitter, "fs", append([]string{"-put"}, args...)...).CombinedOutput(); err != nil {
			return fmt.Errorf("put the archives in HDFS: %w\n%s", err, output)
		}
	}
	return nil
}

// measureArchives runs two applications, each after the node has cleaned up the one before.
func measureArchives(ctx context.Context, l *lab.Lab, node lab.Daemon, result *comparison) error {
	type launch struct {
		archive string
		metric
	}
	for _, application := range [][]launch{
		{{"go.tar.gz", metric{name: "a tar.gz for the first time, ms", target: 4}}, {"go.zip", metric{name: "a zip for the first time, ms", target: 4}}},
		{{"go.tar.gz", metric{name: "the tar.gz in the next job, ms", target: 1}}, {"again.tar.gz", metric{name: "its bytes under a new name, ms", target: 8}}},
	} {
		err := awaitCleanup(ctx, l)
		if err == nil {
			err = withMaster(ctx, l, archiveWarmUps, func(m *master) error {
				for _, each := range application {
					unix.Sync() // so that no download pays for an earlier one's writes
					result.add(node, each.metric, m.ask("archive", each.archive)...)
				}
				return nil
			})
		}
		if err != nil {
			return err
		}
	}
	return awaitCleanup(ctx, l)
}

// awaitCleanup returns once no application has a directory. The submitter's own goes with Bobbin's lease.
func awaitCleanup(ctx context.Context, l *lab.Lab) error {
	for {
		hadoops, _ := filepath.Glob(l.Setting("yarn.nodemanager.local-dirs") + "/usercache/*/appcache/*")
		bobbins, _ := filepath.Glob(bobbinDir(l, "local") + "/usercache/*")
		if err := errors.Join(ctx.Err(), l.Check()); err != nil || len(hadoops)+len(bobbins) == 0 {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// emptyCaches is for nodes that are down. Neither then begins with a cache, or with one to delete.
func emptyCaches(l *lab.Lab) error {
	return errors.Join(os.RemoveAll(l.Setting("yarn.nodemanager.local-dirs")+"/usercache"), os.RemoveAll(bobbinDir(l, "local")+"/nmCaches"))
}

package main

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing/fstest"

	"bobbin/scenarios/internal/lab"
)

const (
	archiveFiles = 20_000
	// sourceDir is in the submitter's home, where anyone can read.
	sourceDir = "fetch-bench"
)

var lastFile = &fstest.MapFile{Data: []byte("Each container looks for this."), Mode: 0o644}

// sources are written by name.
var sources = map[string]func(io.Writer) error{
	"small":    noise(1 << 20),
	"large":    noise(1_000_000_000),
	"many.tgz": func(to io.Writer) error { return tarballOf(environment())(to) },
	"many.zip": func(to io.Writer) error { return zipOf(environment())(to) },
}

func putSources(ctx context.Context, l *lab.Lab, names ...string) error {
	progress("Writing the sources to HDFS")
	dir := filepath.Join(l.Dir(), sourceDir)
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for _, name := range names {
		if err := writeFile(filepath.Join(dir, name), sources[name]); err != nil {
			return err
		}
	}
	if output, err := l.Command(ctx, submitter, "fs", "-put", dir, sourceDir).CombinedOutput(); err != nil {
		return fmt.Errorf("put the sources in HDFS: %w\n%s", err, output)
	}
	return nil
}

func noise(size int64) func(io.Writer) error {
	return func(to io.Writer) error {
		_, err := io.CopyN(to, rand.NewChaCha8([32]byte{}), size)
		return err
	}
}

// environment has files like those of a Python environment: text of a few KiB, a hundred to a directory.
func environment() fs.FS {
	files := fstest.MapFS{"last": lastFile}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range archiveFiles - 1 {
		var content []byte
		for range 1 + random.IntN(300) {
			content = fmt.Appendf(content, "value_%d = compute(%d)\n", random.IntN(100), random.IntN(1000))
		}
		dir := fmt.Sprint("env-package", i/100)
		files[dir] = &fstest.MapFile{Mode: fs.ModeDir | 0o755}
		files[fmt.Sprintf("%s/module%d.py", dir, i)] = &fstest.MapFile{Data: content, Mode: 0o644}
	}
	return files
}

func tarballOf(trees ...fs.FS) func(io.Writer) error {
	return func(to io.Writer) (err error) {
		compressor := gzip.NewWriter(to)
		archive := tar.NewWriter(compressor)
		for _, tree := range trees {
			err = errors.Join(err, archive.AddFS(tree))
		}
		return errors.Join(err, archive.Close(), compressor.Close())
	}
}

func zipOf(trees ...fs.FS) func(io.Writer) error {
	return func(to io.Writer) (err error) {
		archive := zip.NewWriter(to)
		for _, tree := range trees {
			err = errors.Join(err, archive.AddFS(tree))
		}
		return errors.Join(err, archive.Close())
	}
}

func writeFile(name string, write func(io.Writer) error) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	return errors.Join(write(buffered), buffered.Flush(), file.Close())
}

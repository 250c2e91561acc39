package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"

	"bobbin/scenarios/internal/lab"
)

const (
	archiveFiles = 20_000
	// sourceDir is in the submitter's home, where anyone can read.
	sourceDir = "fetch-bench"
)

// sources are written by name.
var sources = map[string]func(io.Writer) error{
	"small":    noise(1 << 20),
	"large":    noise(1_000_000_000),
	"many.tgz": writeTarball,
	"many.zip": writeZip,
}

func putSources(ctx context.Context, l *lab.Lab) error {
	progress("Writing the sources to HDFS")
	dir := filepath.Join(l.Dir(), sourceDir)
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for name, write := range sources {
		file, err := os.Create(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		if err := errors.Join(write(file), file.Close()); err != nil {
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

// eachMember yields files like those of a Python environment: text of a few KiB, a hundred to a directory.
func eachMember(add func(name string, content []byte) error) error {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range archiveFiles {
		var content []byte
		for range 1 + random.IntN(300) {
			content = fmt.Appendf(content, "value_%d = compute(%d)\n", random.IntN(100), random.IntN(1000))
		}
		name := fmt.Sprintf("lib/package%d/module%d.py", i/100, i)
		if i == archiveFiles-1 {
			name = "last" // which each container looks for
		}
		if err := add(name, content); err != nil {
			return err
		}
	}
	return nil
}

func writeTarball(to io.Writer) error {
	compressor := gzip.NewWriter(to)
	archive := tar.NewWriter(compressor)
	err := eachMember(func(name string, content []byte) error {
		err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(content))})
		if err == nil {
			_, err = archive.Write(content)
		}
		return err
	})
	return errors.Join(err, archive.Close(), compressor.Close())
}

func writeZip(to io.Writer) error {
	archive := zip.NewWriter(to)
	err := eachMember(func(name string, content []byte) error {
		member, err := archive.Create(name)
		if err == nil {
			_, err = member.Write(content)
		}
		return err
	})
	return errors.Join(err, archive.Close())
}

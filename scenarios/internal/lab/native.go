package lab

import (
	"bytes"
	_ "embed"
	"os/exec"
	"path/filepath"
)

//go:embed assets/libhadoop.c
var libhadoopSource []byte

// nativeSettings steer Hadoop away from the calls that the lab's libhadoop.so lacks.
var nativeSettings = map[string]string{
	"hadoop.security.group.mapping":                              "org.apache.hadoop.security.ShellBasedUnixGroupsMapping",
	"dfs.short.circuit.shared.memory.watcher.interrupt.check.ms": "0",
}

// buildNativeLibrary compiles libhadoop.so. Without it Hadoop's node forks for every chmod.
func (l *Lab) buildNativeLibrary() error {
	if err := makeReadableDir(l.path("lib", "native")); err != nil {
		return err
	}
	headers := filepath.Join(l.javaHome, "include")
	cc := exec.Command("cc", "-O2", "-shared", "-fPIC", "-I", headers, "-I", filepath.Join(headers, "linux"),
		"-o", l.path("lib", "native", "libhadoop.so"), "-x", "c", "-")
	cc.Stdin = bytes.NewReader(libhadoopSource)
	return runToEnd(cc)
}

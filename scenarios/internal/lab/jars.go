package lab

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// Version is the Hadoop release that the lab runs: $HADOOP_VERSION, or else 3.5.0.
// It may be 3.4.2, and for MapReduce alone 3.3.6 or 3.1.4, which want JDK 8 as JAVA_HOME.
var Version = cmp.Or(os.Getenv("HADOOP_VERSION"), "3.5.0")

const systemCache = "/var/cache/hadoop-lab"

//go:embed assets/pom.xml
var pom []byte

// Jars returns the world-readable folder that holds what the tarball has in share/hadoop, and fills it with Maven
// on first use. It lies in $LAB_JARS, or else in /var/cache/hadoop-lab, or else in the user's cache folder.
func Jars() (dir string, err error) {
	if dir, err = jarsDir(); err != nil {
		return "", err
	}
	if !exists(dir) {
		if err := fetchJars(dir); err != nil {
			return "", fmt.Errorf("fetch Hadoop %s into %s: %w", Version, dir, err)
		}
	}
	return dir, nil
}

// Jar returns the file of one of Hadoop's artifacts, at whichever version the pom asks for.
func Jar(artifact string) (string, error) {
	dir, err := Jars()
	if err != nil {
		return "", err
	}
	matches, _ := filepath.Glob(filepath.Join(dir, ownFolder(artifact), artifact+"-[0-9]*.jar"))
	if len(matches) == 0 {
		return "", fmt.Errorf("the lab's Hadoop %s has no %s", Version, artifact)
	}
	return matches[0], nil
}

// jarsDir is named after the pom too, so a change of that never leaves stale jars in use.
func jarsDir() (string, error) {
	return inCache(fmt.Sprintf("hadoop-%s-%08x", Version, crc32.ChecksumIEEE(pom)))
}

func inCache(name string) (string, error) {
	if cache := os.Getenv("LAB_JARS"); cache != "" {
		return filepath.Abs(filepath.Join(cache, name))
	}
	if dir := filepath.Join(systemCache, name); isRoot() || exists(dir) {
		return dir, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no place for Hadoop's jars, so set LAB_JARS: %w", err)
	}
	return filepath.Join(cache, "hadoop-lab", name), nil
}

// lockDir makes a directory, and keeps others from locking it until the result is closed.
func lockDir(dir string) (*os.File, error) {
	if err := makeReadableDir(dir); err != nil {
		return nil, err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(fmt.Errorf("lock: %w", err), lock.Close())
	}
	return lock, nil
}

// fetchJars makes dir appear only when it is whole.
func fetchJars(dir string) error {
	lock, err := lockDir(filepath.Dir(dir))
	if err != nil {
		return err
	}
	defer lock.Close()
	if exists(dir) {
		return nil // the previous holder of the lock did the work
	}

	work := dir + ".partial"
	if err := errors.Join(os.RemoveAll(work), writeReadableFile(work+"/pom.xml", pom)); err != nil {
		return err
	}
	profile := "current"
	if Version < "3.4" {
		profile = "older"
	}
	if err := runToEnd(exec.Command("mvn", "--batch-mode", "--quiet", "--file", work+"/pom.xml",
		"--activate-profiles", profile, "-Dhadoop.version="+Version,
		"dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory="+work,
		"dependency:tree", "-DoutputFile="+work+"/tree")); err != nil {
		return err
	}
	if err := layOut(work, work+"/tree", work+"/hadoop"); err != nil {
		return err
	}
	return errors.Join(os.Rename(work+"/hadoop", dir), os.RemoveAll(work))
}

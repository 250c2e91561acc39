package lab

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// Version is the Hadoop release that the lab runs: $HADOOP_VERSION, which may be 3.4.2, or else 3.5.0.
var Version = cmp.Or(os.Getenv("HADOOP_VERSION"), "3.5.0")

const (
	systemCache    = "/var/cache/hadoop-lab"
	completeMarker = ".complete"
)

//go:embed assets/pom.xml
var pom []byte

// Jars returns the world-readable folder of Hadoop's jars, and fills it with Maven on first use.
// It lies in $LAB_JARS, or else in /var/cache/hadoop-lab, or else in the user's cache folder.
func Jars() (dir string, err error) {
	if dir, err = jarsDir(Version); err != nil {
		return "", err
	}
	if !isComplete(dir) {
		if err := fetchJars(Version, dir); err != nil {
			return "", fmt.Errorf("fetch Hadoop %s into %s: %w", Version, dir, err)
		}
	}
	return dir, nil
}

func jarsDir(version string) (string, error) {
	if cache := os.Getenv("LAB_JARS"); cache != "" {
		return filepath.Abs(filepath.Join(cache, version))
	}
	if dir := filepath.Join(systemCache, version); isRoot() || isComplete(dir) {
		return dir, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no place for Hadoop's jars, so set LAB_JARS: %w", err)
	}
	return filepath.Join(cache, "hadoop-lab", version), nil
}

func isComplete(dir string) bool { return exists(filepath.Join(dir, completeMarker)) }

func fetchJars(version, dir string) error {
	if err := makeReadableDir(dir); err != nil {
		return err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return fmt.Errorf("lock: %w", err)
	}
	if isComplete(dir) {
		return nil // the previous holder of the lock did the work
	}

	project := filepath.Join(dir, "pom.xml")
	if err := writeReadableFile(project, pom); err != nil {
		return err
	}
	// Overwriting mends any jar that an interrupted fetch cut short.
	if err := runToEnd(exec.Command("mvn", "--batch-mode", "--quiet", "--file", project,
		"dependency:copy-dependencies", "-DincludeScope=runtime",
		"-DoverWriteReleases=true",
		"-Dhadoop.version="+version, "-DoutputDirectory="+dir)); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".jar" {
			if err := os.Chmod(filepath.Join(dir, entry.Name()), 0o644); err != nil {
				return err
			}
		}
	}
	return writeReadableFile(filepath.Join(dir, completeMarker), nil)
}

package lab

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// SparkVersion is the release of Spark that tests run: $SPARK_VERSION, or else 4.3.0.
var SparkVersion = cmp.Or(os.Getenv("SPARK_VERSION"), "4.3.0")

// Spark is a whole distribution, which every account can read.
type Spark struct{ Home, Python string }

// InstallSpark finds Spark beside Hadoop's jars, and puts it there with pip on first use.
func InstallSpark() (Spark, error) {
	venv, err := inCache("pyspark-" + SparkVersion)
	if err == nil && !exists(venv+"/.complete") {
		err = installPySpark(venv)
	}
	if err != nil {
		return Spark{}, fmt.Errorf("install Spark %s: %w", SparkVersion, err)
	}
	homes, _ := filepath.Glob(venv + "/lib/python*/site-packages/pyspark")
	if len(homes) != 1 {
		return Spark{}, fmt.Errorf("%s has no Spark; remove it", venv)
	}
	return Spark{Home: homes[0], Python: venv + "/bin/python"}, nil
}

// ClassPath has all of Spark's jars.
func (s Spark) ClassPath() string { return s.Home + "/jars/*" }

func installPySpark(venv string) error {
	lock, err := lockDir(venv)
	if err != nil {
		return err
	}
	defer lock.Close()
	const script = `umask 022; test -e "$1/.complete" ||
		{ /usr/bin/python3 -m venv "$1" && "$1/bin/pip" install --quiet --no-compile "pyspark==$2" && touch "$1/.complete"; }`
	return runToEnd(exec.Command("sh", "-c", script, "sh", venv, SparkVersion))
}

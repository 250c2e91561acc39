package siteconf_test

import (
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestErrListsEveryBadValueOnce(t *testing.T) {
	config := load(t, `<configuration>
<property><name>memory</name>
  <value>8g</value></property>
<property name="flag" value="yes"/>
<property name="wait" value="${memory}"/>
<property name="ping" value="${pong}"/><property name="pong" value="${ping}"/>
</configuration>`, "huge=9223372036854775808")
	if err := config.Err(); err != nil {
		t.Fatalf("before any read: %v", err)
	}

	if config.Int("memory") <= 0 {
		config.Reject("memory", "must be positive")
	}
	config.Bool("flag")
	config.Duration("wait", time.Second)
	config.String("ping")
	config.Int("huge")
	config.Reject("fs.defaultFS", "must be HDFS")
	config.Reject("range", "the pool needs it")

	const want = `/conf/yarn-site.xml:3: memory = "8g": want a whole number, with no unit or separators
/conf/yarn-site.xml:4: flag = "yes": want true or false
/conf/yarn-site.xml:5: wait = "${memory}", which is "8g": want a whole number, which may end in ns, us, ms, s, m, h or d
/conf/yarn-site.xml:6: ping = "${pong}": its ${...} references form a loop, or number 20 or more
command line: huge = "9223372036854775808": the number does not fit in 64 bits
built-in default: fs.defaultFS = "file:///": must be HDFS
range is not set: the pool needs it`
	if err := config.Err(); err == nil || err.Error() != want {
		t.Errorf("got:\n%v\nwant:\n%s", err, want)
	}
}

func TestUnsetKeysReadAsZero(t *testing.T) {
	config := load(t, "<configuration/>")
	_, found := config.Lookup("k")
	if found || config.String("k") != "" || config.List("k") != nil || config.Bool("k") || config.Int("k") != 0 || config.Duration("k", time.Second) != 0 {
		t.Error("an unset key has a value")
	}
	if err := config.Err(); err != nil {
		t.Error(err)
	}
}

func TestABlankBoolKeepsItsDefault(t *testing.T) {
	const key = "yarn.resourcemanager.work-preserving-recovery.enabled"
	if !load(t, "<configuration/>", key+"= ").Bool(key) {
		t.Errorf("%s lost its default", key)
	}
}

func TestLongDurationsSaturate(t *testing.T) {
	config := load(t, "<configuration/>", "never=9223372036854775807", "always=-9999999d")
	if never, always := config.Duration("never", time.Second), config.Duration("always", time.Second); never != math.MaxInt64 || always != math.MinInt64 {
		t.Errorf("got %v and %v", never, always)
	}
}

func TestPrefixedExpandsAndKeepsWholeKeys(t *testing.T) {
	got := load(t, "<configuration/>", "env.A=1", "env.B=${other}", "other=2").Prefixed("env.")
	if diff := cmp.Diff(map[string]string{"env.A": "1", "env.B": "2"}, got); diff != "" {
		t.Error(diff)
	}
}

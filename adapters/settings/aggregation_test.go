package settings

import (
	"strings"
	"testing"
	"time"

	"bobbin/adapters/aggregator"
)

const aggregationOn = "yarn.log-aggregation-enable=true"

func TestLogsGoWhereHadoopLooksForThem(t *testing.T) {
	node, _ := served(t, aggregationOn)
	same(t, "by default", [2]string{node.Aggregator.Root, node.Aggregator.Suffix}, [2]string{"/tmp/logs", "logs-tfile"})
	node, _ = served(t, aggregationOn, aggregation+"TFile.remote-app-log-dir=/app-logs", aggregation+"TFile.remote-app-log-dir-suffix=old")
	same(t, "with the format's own", [2]string{node.Aggregator.Root, node.Aggregator.Suffix}, [2]string{"/app-logs", "old"})
	same(t, "for the oldest releases", node.Aggregator.Plain, aggregator.Location{Root: "/tmp/logs", Suffix: "logs"})
	same(t, "the layout", node.Aggregator.Layout, "")
	node, _ = served(t, aggregationOn, "bobbin.log-aggregation.layout=by-format")
	same(t, "a layout that is set", node.Aggregator.Layout, aggregator.ByFormat)
	node, _ = served(t, aggregationOn, aggregation+"file-formats=Indexed,TFile",
		aggregation+"file-controller.Indexed.class=org.apache.hadoop.yarn.logaggregation.filecontroller.ifile.LogAggregationIndexedFileController")
	same(t, "the first format", []any{node.Aggregator.Format, node.Aggregator.Suffix}, []any{aggregator.Indexed, "logs-indexed"})
}

func TestTheRollingIntervalHasHadoopsFloor(t *testing.T) {
	const interval = nodeAggregation + "roll-monitoring-interval-seconds"
	for setting, want := range map[string]time.Duration{
		interval + "=-1": 0, interval + "=7200": 2 * time.Hour, interval + "=6": time.Hour,
		interval + ".min=10": 10 * time.Second, nodeAggregation + "debug-enabled=true": 5 * time.Second,
	} {
		node, _ := served(t, aggregationOn, interval+"=5", setting)
		same(t, setting, node.Core.Aggregation.RollEvery, want)
	}
}

func TestAnAggregationThatCannotWorkIsRefusedByItsKey(t *testing.T) {
	for _, setting := range []string{
		aggregation + "file-formats=IFile", nodeAggregation + "compression-type=zip",
		nm + "remote-app-log-dir=abfs://logs/", nm + "remote-app-log-dir=logs", "bobbin.log-aggregation.layout=3.1",
	} {
		key, _, _ := strings.Cut(setting, "=")
		if _, _, err := read(t, asRoot, aggregationOn, setting).clustered(); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("with %s, got the error %v", setting, err)
		}
	}
}

func TestWhatOnlySavesRoomIsReplacedAndNotRefused(t *testing.T) {
	node, _ := served(t, aggregationOn, nodeAggregation+"compression-type=lzo", nodeAggregation+"policy.class=example.Mine")
	wantNotice(t, node, "compressed with gz")
	wantNotice(t, node, "example.Mine")
	same(t, "compression", node.Aggregator.Compress, true)
	same(t, "the policy", node.Core.Aggregation.Policy.Class, "")
}

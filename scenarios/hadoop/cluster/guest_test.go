//go:build guest

package cluster

import (
	"embed"
	"os"
	"testing"

	"bobbin/scenarios/internal/lab"
)

//go:embed testdata/Client.java
var clientSource embed.FS

// The guest is emulated, so it gets only a ResourceManager.
func TestGPUsInTheGuest(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.CopyFS(".", clientSource))
	c := &cluster{binary: os.Getenv("BOBBIN_BINARY"), Lab: lab.ForTest(t, lab.Options{LogLevel: "WARN", Settings: map[string]string{"fs.defaultFS": "file:///"}})}
	c.declareGPUs(t)
	c.client = startClient(t, c.Lab)
	must(t, c.Start(lab.ResourceManager))
	t.Run("each has its own", c.leasesGPUs) // whose cleanup needs the client, which ends with this test
}

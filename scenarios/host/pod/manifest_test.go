//go:build pod

package pod

import (
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// container is what the manifest says of Bobbin's.
type container struct {
	Env       []struct{ Name, Value string }
	Resources struct {
		Limits struct {
			Cores  string `yaml:"cpu"`
			Memory string
		}
	}
	Security struct {
		ReadOnlyRoot bool `yaml:"readOnlyRootFilesystem"`
		Capabilities struct{ Add []string }
	} `yaml:"securityContext"`
	Lifecycle struct {
		PreStop action `yaml:"preStop"`
	}
	Liveness  action `yaml:"livenessProbe"`
	Readiness action `yaml:"readinessProbe"`
	Mounts    []struct {
		Name     string
		Path     string `yaml:"mountPath"`
		ReadOnly bool   `yaml:"readOnly"`
	} `yaml:"volumeMounts"`
}

type action struct {
	Exec struct{ Command []string }
	Get  struct{ Path string } `yaml:"httpGet"`
}

func readManifest(t *testing.T) container {
	t.Helper()
	text, err := os.ReadFile("../../../docs/kubernetes.yaml")
	must(t, err)
	_, second, _ := strings.Cut(string(text), "\n---\n")
	var set struct {
		Spec struct {
			Template struct {
				Spec struct{ Containers []container }
			}
		}
	}
	must(t, yaml.Unmarshal([]byte(second), &set))
	return set.Spec.Template.Spec.Containers[0]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

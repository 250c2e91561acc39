package script

import (
	"bytes"
	"slices"
	"strings"

	"bobbin/domain/mask"
	"bobbin/ports"
)

// WithoutSecrets returns the settings for [Settings.Copy]. Any of the node's own values may be a secret, whatever
// its name, so they are shown only where that is a place or a locale.
func (s Settings) WithoutSecrets() Settings {
	s.Inherited = slices.Clone(s.Inherited)
	for i, v := range s.Inherited {
		s.Inherited[i].Value = nodeValue(v.Name, v.Value)
	}
	s.Admin, s.Environment = nodeValues(s.Admin), nodeValues(s.Environment)
	return s
}

func nodeValues(all map[string]string) map[string]string {
	shown := make(map[string]string, len(all))
	for name, value := range all {
		shown[name] = nodeValue(name, value)
	}
	return shown
}

func nodeValue(name, value string) string {
	isPlace := strings.HasSuffix(name, "_HOME") || strings.HasSuffix(name, "_DIR") || strings.HasSuffix(name, "PATH")
	isPlain := strings.HasPrefix(name, "LC_") || slices.Contains([]string{"LANG", "TZ", "MALLOC_ARENA_MAX", "CLASSPATH_PREPEND_DISTCACHE"}, name)
	if value == "" || isPlace || isPlain {
		return mask.Mask{}.Text(value)
	}
	return mask.Sign
}

// Copy is [Settings.Write] for those who may read a container's logs, but need not be its owner. Known has secrets from its credentials.
func (s *Settings) Copy(launch *ports.LaunchContext, known []string, owned []Variable, logDir string) []byte {
	m := mask.For(launch.Env, slices.Concat(launch.Commands, launch.Argv), known...)
	shown := &ports.LaunchContext{Commands: []string{m.Text(strings.Join(launch.Commands, " "))}, Argv: m.Words(launch.Argv), Env: m.Environment(launch.Env)}
	const note = "\n# This is a copy, in which " + mask.Sign + " stands for what may be a secret.\n"
	return bytes.Replace(s.Write(shown, owned, logDir), []byte("\n"), []byte(note), 1)
}

package workload

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"bobbin/domain/images"
)

// imageEnv returns the variables that have a command run in its image. Their values reach it as they are, since no script is in between.
func (c Command) imageEnv(dir string) (map[string]string, error) {
	name, err := imageName(c.Image, dir)
	env := map[string]string{images.TypeVariable: images.Docker, images.ImageVariable: name, images.EntryPointVariable: "true"}
	if config := clientConfig(); config != "" && !filepath.IsAbs(name) {
		env[images.ClientConfigVariable] = (&url.URL{Scheme: "file", Path: config}).String()
	}
	maps.Copy(env, c.Env)
	return env, err
}

// imageName takes for a path what begins as one, or names a file. Either may end in #NAME.
func imageName(text, dir string) (string, error) {
	name := text
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, text)
	}
	_, err := os.Stat(name)
	if at := strings.LastIndexByte(name, '#'); err != nil && at >= 0 {
		_, err = os.Stat(name[:at])
	}
	switch {
	case err == nil:
		return name, nil
	case filepath.IsAbs(text), strings.HasPrefix(text, "."), strings.HasSuffix(text, ".tar"):
		return "", fmt.Errorf("cannot read the image %s: %w", name, errors.Unwrap(err))
	default:
		return text, nil
	}
}

// clientConfig returns the file that "docker login" has written, if there is one.
func clientConfig() string {
	dir := os.Getenv("DOCKER_CONFIG")
	if home := os.Getenv("HOME"); home != "" {
		dir = cmp.Or(dir, filepath.Join(home, ".docker"))
	}
	name, err := filepath.Abs(filepath.Join(dir, "config.json"))
	if _, missing := os.Stat(name); dir == "" || err != nil || missing != nil {
		return ""
	}
	return name
}

// Package workload reads what "bobbin run" is to run, from its flags or from a file.
package workload

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"bobbin/domain"
	"bobbin/ports"
)

// Application is some identical containers of one submitter.
type Application struct {
	Name       string
	Containers int
	// Spec has the user and the resources.
	Spec   domain.ContainerSpec
	Launch ports.LaunchContext
}

// Command describes an application as a user gives it.
type Command struct {
	User            string
	Argv            []string
	Files, Archives []string // each SRC or SRC#NAME
	Env             map[string]string
	// Image, unless empty, is a registry's name for one, or a path.
	Image string
	// Capacity has no memory unless that is to be limited.
	Capacity domain.Capacity
}

// Application checks the command. Relative sources are beneath dir.
func (c Command) Application(dir string) (Application, error) {
	app := Application{Name: c.User, Containers: 1, Launch: ports.LaunchContext{Argv: c.Argv}}
	app.Spec = domain.ContainerSpec{User: c.User, Capacity: c.Capacity}
	for i, text := range slices.Concat(c.Files, c.Archives) {
		request, err := resource(text, dir)
		if err != nil {
			return app, err
		}
		if i >= len(c.Files) {
			request.Source.Type = domain.Archive
		}
		if slices.ContainsFunc(app.Spec.Resources, func(other domain.ResourceRequest) bool { return other.Link == request.Link }) {
			return app, fmt.Errorf("two resources are named %q; give one another name with SRC#NAME", request.Link)
		}
		app.Spec.Resources = append(app.Spec.Resources, request)
	}
	slices.SortFunc(app.Spec.Resources, func(a, b domain.ResourceRequest) int { return strings.Compare(a.Link, b.Link) })
	if c.Image != "" {
		var err error
		app.Launch.Env, err = c.imageEnv(dir)
		return app, cmp.Or(err, app.Spec.Check())
	}
	app.Launch.Env = map[string]string{}
	for name, value := range c.Env {
		app.Launch.Env[name] = literal.Replace(value)
	}
	return app, app.Spec.Check()
}

// literal keeps a value from the shell, and breaks up YARN's markers with empty quotes.
var literal = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`", "{", `{""`, "}", `}""`, "<", `<""`)

var hasScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:/`)

func resource(text, dir string) (domain.ResourceRequest, error) {
	local := func(name string) string {
		if filepath.IsAbs(name) {
			return filepath.Clean(name)
		}
		return filepath.Join(dir, name)
	}
	from, link := text, ""
	// A file whose own name has a # is taken whole.
	if _, err := os.Stat(local(text)); err != nil {
		if at := strings.LastIndexByte(text, '#'); at >= 0 {
			from, link = text[:at], text[at+1:]
		}
	}
	source := domain.Source{Scheme: "file", Path: local(from), Modified: domain.AnyTime, Type: domain.File}
	if hasScheme.MatchString(from) {
		parsed, err := parseURL(from)
		if err != nil {
			return domain.ResourceRequest{}, err
		}
		source.Scheme, source.Authority, source.Path = parsed.Scheme, domain.Authority(parsed.Scheme, parsed.User.String(), parsed.Host), parsed.Path
		if source.Path != "" {
			source.Path = path.Clean(source.Path)
		}
	}
	if from == "" {
		return domain.ResourceRequest{}, errors.New("a resource needs a source")
	}
	if _, err := os.Stat(source.Path); err != nil && source.Scheme == "file" {
		return domain.ResourceRequest{}, fmt.Errorf("cannot read %s: %w", source.Path, errors.Unwrap(err))
	}
	if link == "" {
		link = source.Name()
	}
	return domain.ResourceRequest{Link: link, Source: source, Visibility: domain.Application}, nil
}

// parseURL takes only what one of YARN's URLs can hold. Its errors leave out the parts that may be secret.
func parseURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(strings.ReplaceAll(text, "?", "%3F")) // a file system has no queries
	scheme, _, _ := strings.Cut(text, ":")
	switch {
	case err == nil && parsed.User != nil && domain.Authority(scheme, parsed.User.String(), "") == "", err != nil && strings.Contains(text, "@"):
		return nil, fmt.Errorf("a resource's %s: URL cannot hold a user or password", scheme)
	case strings.Contains(text, "?") && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https")):
		return nil, fmt.Errorf("a resource's %s: URL cannot hold a query; write %%3F for a ? in its path", scheme)
	default:
		return parsed, err
	}
}

package domain

import (
	"errors"
	"fmt"
	"time"

	"bobbin/domain/internal/name"
)

// Check returns what is wrong with the spec's user or resources, whatever the node.
func (s *ContainerSpec) Check() error {
	if err := name.CheckUser(s.User); err != nil {
		return err
	}
	for _, at := range []time.Time{s.Created, s.Expires} {
		if year := at.UTC().Year(); year < 1 || year > 9998 { // it could not be stored
			return fmt.Errorf("its token has a time in the year %d", year)
		}
	}
	if err := s.App.Check(); err != nil {
		return err
	}
	return CheckProgram(s.Resources, s.Runtime, s.Image)
}

// CheckProgram returns what is wrong with a program's resources or runtime, whatever the node.
func CheckProgram(resources []ResourceRequest, runtime string, image *ImageRequest) error {
	if runtime != "" {
		return fmt.Errorf("it asks for the container runtime %.40q, and this node runs containers only on its own host", runtime)
	}
	for _, request := range resources {
		if err := request.check(); err != nil {
			return fmt.Errorf("resource %.300q: %w", request.Link, err)
		}
	}
	return image.check()
}

// maxAppText is what an aggregated log can hold of an ACL, even if each byte takes two there.
const maxAppText = 32_000

// Check returns what is wrong with the spec, which may be nil.
func (s *AppSpec) Check() error {
	if s == nil {
		return nil
	}
	logs := &s.Logs
	for _, text := range [...]string{
		s.Viewers, s.Modifiers, logs.Finished.Include, logs.Finished.Exclude, logs.Rolled.Include, logs.Rolled.Exclude, logs.Policy.Class, logs.Policy.Parameters,
	} {
		if len(text) > maxAppText {
			return fmt.Errorf("an ACL or a rule for its logs has %d bytes, and the limit is %d", len(text), maxAppText)
		}
	}
	return nil
}

func (r ResourceRequest) check() error {
	switch kind := r.Source.Type; {
	case TextOf([]ResourceRequest{r}) > maxAppText:
		return fmt.Errorf("its link, URL and pattern have more than %d bytes", maxAppText)
	case r.Source.Path == "":
		return errors.New("it has no URL")
	case kind != File && kind != Archive && kind != Pattern:
		return errors.New("it has no type")
	case r.Visibility != Public && r.Visibility != Private && r.Visibility != Application:
		return errors.New("it has no visibility")
	case name.CheckFile(r.Source.Name()) != nil:
		return fmt.Errorf("%s does not end in a file name", r.Source)
	}
	return name.CheckLink(r.Link)
}

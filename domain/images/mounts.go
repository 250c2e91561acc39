package images

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// mostMounts bounds each of a launch's lists.
const mostMounts = 256

// Mount shows a path of the host within an image.
type Mount struct {
	// Source is absolute, or else the name of one of the container's resources.
	Source, Target string
	Writable       bool `json:",omitempty"`
	// Follows asks for what the host mounts beneath it later.
	Follows bool `json:",omitempty"`
}

// IsResource reports whether the source is one of the container's resources.
func (m Mount) IsResource() bool { return !path.IsAbs(m.Source) }

// ParseMount reads SOURCE:TARGET[:MODE].
func ParseMount(text string) (Mount, error) {
	parts := strings.Split(text, ":")
	if len(parts) == 2 {
		parts = append(parts, "rw")
	}
	if len(parts) != 3 || parts[0] == "" || strings.Contains(parts[0], "\x00") {
		return Mount{}, fmt.Errorf("the mount %.300q does not have the form SOURCE:TARGET[:MODE]", text)
	}
	access, propagation, both := strings.Cut(parts[2], "+")
	if !both && access == "ro" || !both && access == "rw" {
		propagation = "private"
	} else if !both {
		access, propagation = "rw", access
	}
	propagation = strings.TrimPrefix(propagation, "r")
	if access != "ro" && access != "rw" || !slices.Contains([]string{"private", "slave", "shared"}, propagation) {
		return Mount{}, fmt.Errorf("the mount %.300q has no mode such as ro, rw or ro+rslave", text)
	}
	target, err := ParseTarget(parts[1])
	return Mount{Source: path.Clean(parts[0]), Target: target, Writable: access == "rw", Follows: propagation != "private"}, err
}

// ParseTarget reads the place of a mount.
func ParseTarget(text string) (string, error) {
	target := path.Clean(text)
	if !path.IsAbs(target) || target == "/" || strings.ContainsAny(target, ":\x00") {
		return "", fmt.Errorf("%.300q is no place for a mount, which needs an absolute path beneath the root", text)
	}
	return target, nil
}

func parseList[T any](list string, parse func(string) (T, error)) (all []T, _ error) {
	if list == "" {
		return nil, nil
	}
	if strings.Count(list, ",") >= mostMounts {
		return nil, fmt.Errorf("it has more than %d mounts", mostMounts)
	}
	for text := range strings.SplitSeq(list, ",") {
		item, err := parse(text)
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, nil
}

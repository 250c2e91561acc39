package objects

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"unicode"

	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/objects/internal/azure"
	"bobbin/adapters/settings/keys"
)

// Access says what jobs may download. A store sees only the node's identity, so it cannot tell them apart from the node.
//
// A place is open only if the nearest listed place above it is. An open place must be spelt as it was listed,
// but for the scheme, whereas a closed one is also known by whatever a store might take for the same name.
type Access struct{ open, closed []fsconf.Place }

// AccessOf reads the lists of open and closed places, which must be whole URLs by now, one on a line. A bucket's name may have a *.
func AccessOf(site fsconf.Settings) Access {
	return Access{open: placesOf(site[keys.OpenPaths.Name]), closed: placesOf(site[keys.ClosedPaths.Name])}
}

func placesOf(lines string) (places []fsconf.Place) {
	for line := range strings.SplitSeq(lines, "\n") {
		if place := fsconf.ParsePlace(line); Holds(place) {
			places = append(places, canonical(place))
		}
	}
	return places
}

// canonical gives a bucket one name, and ends the path in a slash.
func canonical(place fsconf.Place) fsconf.Place {
	s, _ := serviceOf(place.Scheme)
	place.Scheme = s.schemes[0]
	if place.Scheme == "abfs" {
		place.Authority = azure.BlobAuthority(place.Authority)
	}
	place.Path = strings.TrimSuffix(path.Clean("/"+place.Path), "/") + "/"
	return place
}

// blur merges the names that some store confuses: Azure drops the dots at a name's end, and a gateway may ignore case.
func blur(place fsconf.Place) fsconf.Place {
	names := strings.Split(strings.ToLower(place.Path), "/")
	for i, name := range names {
		names[i] = strings.TrimRight(name, ". ")
	}
	place.Authority, place.Path = strings.ToLower(place.Authority), strings.Join(names, "/")
	return canonical(place)
}

// Check fails unless a job may download a place in an object store, with all that is beneath it.
func (a Access) Check(place fsconf.Place) error {
	if strings.ContainsFunc(place.Path, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return errors.New("the path has a backslash or a control character, which stores read in different ways")
	}
	err := a.check(canonical(place))
	if decoded, malformed := url.PathUnescape(place.Path); err == nil && malformed == nil && decoded != place.Path {
		place.Path = decoded // as a gateway would that decodes twice
		return a.Check(place)
	}
	return err
}

func (a Access) check(asked fsconf.Place) error {
	nearest := -1
	for _, open := range a.open {
		if sameBucket(open, asked) && strings.HasPrefix(asked.Path, open.Path) {
			nearest = max(nearest, len(blur(open).Path))
		}
	}
	asked = blur(asked)
	for _, closed := range a.closed {
		closed = blur(closed)
		within := strings.HasPrefix(asked.Path, closed.Path) && len(closed.Path) >= nearest
		if sameBucket(closed, asked) && (within || strings.HasPrefix(closed.Path, asked.Path)) {
			return fmt.Errorf("permission denied: no job may download aggregated logs, a credential store or what %s lists, nor a directory that holds any", keys.ClosedPaths.Name)
		}
	}
	if nearest < 0 {
		return fmt.Errorf("permission denied: the node would read it with its own credentials, and the site has not opened it to jobs in %s", keys.OpenPaths.Name)
	}
	return nil
}

func sameBucket(listed, asked fsconf.Place) bool {
	return listed.Scheme == asked.Scheme && (listed.Authority == asked.Authority || keys.Matches(listed.Authority, asked.Authority))
}

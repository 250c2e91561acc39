package webhdfs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"

	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/internal/webclient"
)

// List decodes one status at a time, since a large directory's answer is many times the size of its names.
func (n *node) List() ([]string, error) {
	response, err := n.session.call(n.path, url.Values{"op": {"LISTSTATUS"}})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	names, err := decodeNames(response.Body)
	if err != nil && !errors.Is(err, source.ErrTooManyChildren) {
		return nil, fmt.Errorf("the server's answer is not a whole listing of %q: %w", n.path, webclient.Cause(err))
	}
	return names, err
}

func decodeNames(body io.Reader) ([]string, error) {
	rationed := &io.LimitedReader{R: body, N: maxAnswer}
	decoder := json.NewDecoder(rationed)
	if err := expect(decoder, json.Delim('{'), "FileStatuses", json.Delim('{'), "FileStatus", json.Delim('[')); err != nil {
		return nil, err
	}
	var names []string
	for decoder.More() {
		var child struct{ PathSuffix string }
		if err := decoder.Decode(&child); err != nil {
			return nil, err
		}
		if len(child.PathSuffix) > maxName {
			return nil, fmt.Errorf("the name %.40q is too long for a file", child.PathSuffix)
		}
		if names = append(names, child.PathSuffix); len(names) > source.MaxChildren {
			return nil, source.ErrTooManyChildren
		}
		rationed.N = maxAnswer
	}
	return names, expect(decoder, json.Delim(']'), json.Delim('}'), json.Delim('}'))
}

// maxName is the longest that Linux's file systems take.
const maxName = 255

func expect(decoder *json.Decoder, tokens ...json.Token) error {
	for _, want := range tokens {
		if got, err := decoder.Token(); err != nil {
			return err
		} else if got != want {
			return fmt.Errorf("it lacks %q", want)
		}
	}
	return nil
}

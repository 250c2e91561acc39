package siteconf

import (
	"fmt"
	"io"
	"os"
)

// ReadText is [os.ReadFile] for the other files that people write, with the bound of a site file. It takes a pipe too.
func ReadText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, largestText+1))
	if len(text) > largestText {
		return nil, fmt.Errorf("%s has more than %d MiB", path, largestText>>20)
	}
	return text, err
}

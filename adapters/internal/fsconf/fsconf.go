// Package fsconf reads Hadoop's settings for file systems, for those who download and those who upload.
package fsconf

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
)

// Default returns the URL of the default file system.
func Default(settings map[string]string) (*url.URL, error) {
	setting := strings.TrimSpace(cmp.Or(settings["fs.defaultFS"], settings["fs.default.name"], "file:///"))
	if !strings.Contains(setting, "/") {
		// Hadoop still accepts a bare host:port.
		setting = "hdfs://" + setting
	}
	parsed, err := url.Parse(setting)
	if err != nil {
		return nil, fmt.Errorf("fs.defaultFS is not a URL: %w", err)
	}
	return parsed, nil
}

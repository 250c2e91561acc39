package siteconf

import (
	"encoding/xml"
	"fmt"
	"regexp"
	"strings"
)

var (
	// textEntity matches only what needs no fetching, and holds no markup.
	textEntity      = regexp.MustCompile(`<!ENTITY\s+([^\s%]+)\s+(?:"([^"<%]*)"|'([^'<%]*)')\s*>`)
	entityReference = regexp.MustCompile(`&([^\s&;]+);`)

	errTooMuchText = fmt.Errorf("the entities expand to more than %d MiB", largestText>>20)
)

// declareEntities leaves out one that cannot be expanded, so that only a use of it is an error.
func (p *parser) declareEntities(doctype string) error {
	written, total := map[string]string{}, 0
	matches := textEntity.FindAllStringSubmatch(doctype, -1)
	for _, match := range matches {
		if _, declared := written[match[1]]; !declared { // in XML the first one binds
			written[match[1]] = match[2] + match[3]
		}
	}
	var declare func(name string)
	declare = func(name string) {
		text, waiting := written[name]
		if !waiting {
			return
		}
		delete(written, name) // which also ends a circle
		for _, match := range entityReference.FindAllStringSubmatch(text, -1) {
			declare(match[1])
		}
		if total += p.growth(text); total > largestText {
			return
		}
		decoder := xml.NewDecoder(strings.NewReader("<e>" + text + "</e>"))
		decoder.Entity = p.decoder.Entity
		if decoder.Decode(&text) == nil {
			p.decoder.Entity[name] = text
		}
	}
	for _, match := range matches {
		declare(match[1])
	}
	if total > largestText || p.growth(p.text[p.decoder.InputOffset():]) > largestText {
		return errTooMuchText
	}
	return nil
}

// growth returns how many bytes the references in text stand for.
func (p *parser) growth(text string) (bytes int) {
	for _, match := range entityReference.FindAllStringSubmatch(text, -1) {
		bytes += len(p.decoder.Entity[match[1]])
	}
	return bytes
}

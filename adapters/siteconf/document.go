package siteconf

import (
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strings"
)

// element is a node of an XML document. Names have no namespace.
type element struct {
	name       string
	attributes map[string]string
	text       string // its own and its descendants'
	children   []*element
	position   position
}

func (e *element) child(name string) *element {
	for _, child := range e.children {
		if child.name == name {
			return child
		}
	}
	return nil
}

var (
	declaration = regexp.MustCompile(`^<\?xml\s[^>]*\?>`)
	// attributeSpace is the normalization of attribute values, which encoding/xml leaves out.
	attributeSpace = strings.NewReplacer("\n", " ", "\t", " ")
)

// parser builds a tree of elements, and adds the checks on a whole document that encoding/xml lacks.
type parser struct {
	file    string
	text    string
	decoder *xml.Decoder
	depth   int
}

// deepest bounds the copying of text, which each level does once.
const deepest = 64

// parseDocument returns the root element. Its errors start with the file and the line.
func parseDocument(file string, content []byte) (*element, error) {
	text, err := decodeText(file, content)
	if err != nil {
		return nil, err
	}
	// The declaration has done its job, and encoding/xml would balk at its encoding or version.
	text = declaration.ReplaceAllStringFunc(text, func(found string) string {
		return strings.Repeat("\n", strings.Count(found, "\n"))
	})
	p := parser{file: file, text: text, decoder: xml.NewDecoder(strings.NewReader(text))}
	p.decoder.Entity = map[string]string{}
	return p.document()
}

func (p *parser) document() (*element, error) {
	var root *element
	for {
		token, err := p.next()
		switch {
		case errors.Is(err, io.EOF) && root != nil:
			return root, nil
		case errors.Is(err, io.EOF):
			return nil, token.position.errorf("the file has no <configuration> element")
		case err != nil:
			return nil, err
		}
		switch value := token.value.(type) {
		case xml.StartElement:
			if root != nil {
				return nil, token.position.errorf("<%s> comes after </%s>, which ends the document", value.Name.Local, root.name)
			}
			if root, err = p.element(token); err != nil {
				return nil, err
			}
		case xml.CharData:
			if stray := trim(token.source); stray != "" {
				blank, _, _ := strings.Cut(token.source, stray)
				token.position.line += strings.Count(blank, "\n")
				return nil, token.position.errorf("the text %.40q lies outside <configuration>", stray)
			}
		case xml.Directive:
			if err := p.declareEntities(string(value)); err != nil {
				return nil, token.position.errorf("%w", err)
			}
		}
	}
}

// element reads up to the end tag that matches start.
func (p *parser) element(start token) (*element, error) {
	p.depth++
	if p.depth > deepest {
		return nil, start.position.errorf("elements are nested more than %d deep", deepest)
	}
	defer func() { p.depth-- }()
	e, err := p.startTag(start)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	for {
		token, err := p.next()
		if err != nil {
			return nil, err
		}
		switch value := token.value.(type) {
		case xml.StartElement:
			child, err := p.element(token)
			if err != nil {
				return nil, err
			}
			e.children = append(e.children, child)
			text.WriteString(child.text)
		case xml.CharData:
			text.Write(value)
		case xml.EndElement:
			e.text = text.String()
			return e, nil
		}
	}
}

// startTag reads a tag again after normalizing it: once decoded, a line end looks like "&#10;".
func (p *parser) startTag(start token) (*element, error) {
	decoder := xml.NewDecoder(strings.NewReader(attributeSpace.Replace(start.source)))
	decoder.Entity = p.decoder.Entity
	value, err := decoder.RawToken()
	if err != nil {
		return nil, start.position.errorf("malformed XML: %w", err)
	}
	tag, _ := value.(xml.StartElement)
	e := &element{name: tag.Name.Local, attributes: map[string]string{}, position: start.position}
	seen := map[xml.Name]bool{}
	for _, attribute := range tag.Attr {
		if seen[attribute.Name] {
			return nil, start.position.errorf("<%s> has two attributes called %s", e.name, attribute.Name.Local)
		}
		seen[attribute.Name] = true
		e.attributes[attribute.Name.Local] = attribute.Value
	}
	return e, nil
}

// token is a piece of the document, with its source text and where that starts.
type token struct {
	value    xml.Token
	source   string
	position position
}

// next returns io.EOF only outside the root element.
func (p *parser) next() (token, error) {
	line, _ := p.decoder.InputPos()
	offset := p.decoder.InputOffset()
	value, err := p.decoder.Token()
	t := token{value: value, source: p.text[offset:p.decoder.InputOffset()], position: position{file: p.file, line: line}}
	if syntax, isSyntax := errors.AsType[*xml.SyntaxError](err); isSyntax {
		t.position.line = syntax.Line
		return t, t.position.errorf("malformed XML: %s", explain(syntax))
	}
	if instruction, is := value.(xml.ProcInst); (is && instruction.Target == "xml") || (err != nil && !errors.Is(err, io.EOF)) {
		// The decoder's only other errors are about a declaration.
		return t, t.position.errorf("malformed XML: <?xml ...?> may only be the very first thing in the file")
	}
	return t, err
}

func explain(err *xml.SyntaxError) string {
	if strings.Contains(err.Msg, "entity") {
		return err.Msg + "; write a plain & as &amp;, and use XInclude in place of an entity that is external or holds markup"
	}
	return err.Msg
}

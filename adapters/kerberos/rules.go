package kerberos

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Rules turn principals into users, as hadoop.security.auth_to_local does.
type Rules struct {
	rules []rule
	// lenient is the mechanism "mit", which lets a name keep its host and realm.
	lenient      bool
	defaultRealm string
}

// rule is DEFAULT, or RULE:[components:format](filter)s/from/to/g/L with the last three parts optional.
type rule struct {
	isDefault    bool
	components   int
	format, to   string
	filter, from *regexp.Regexp
	everywhere   bool
	lower        bool
}

// ParseRules reads the setting and its .mechanism.
func ParseRules(text, mechanism, defaultRealm string) (*Rules, error) {
	r := &Rules{lenient: strings.EqualFold(mechanism, "mit"), defaultRealm: defaultRealm}
	if !r.lenient && !strings.EqualFold(cmp.Or(mechanism, "hadoop"), "hadoop") {
		return nil, fmt.Errorf("the mechanism of auth_to_local is hadoop or mit, not %q", mechanism)
	}
	for rest := cmp.Or(strings.TrimSpace(text), "DEFAULT"); rest != ""; {
		s := scanner{rest: rest}
		next, err := s.rule()
		if err != nil {
			line, _, _ := strings.Cut(rest, "\n")
			return nil, fmt.Errorf("the auth_to_local rule at %.80q: %w", line, err)
		}
		r.rules, rest = append(r.rules, next), strings.TrimSpace(s.rest)
	}
	return r, nil
}

type scanner struct{ rest string }

func (s *scanner) skip(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, prefix)
	return found
}

// between takes what lies between a prefix and the next end, if both are there.
func (s *scanner) between(prefix, end string) (string, bool) {
	inner, opened := strings.CutPrefix(s.rest, prefix)
	inner, rest, closed := strings.Cut(inner, end)
	if !opened || !closed {
		return "", false
	}
	s.rest = rest
	return inner, true
}

func (s *scanner) rule() (r rule, err error) {
	r.isDefault = s.skip("DEFAULT")
	if !r.isDefault {
		err = s.transformation(&r)
	}
	s.skip("/")
	r.lower = s.skip("L") && !r.isDefault
	return r, err
}

func (s *scanner) transformation(r *rule) error {
	head, _ := s.between("RULE:[", "]")
	count, format, found := strings.Cut(head, ":")
	components, err := strconv.ParseUint(count, 10, 16)
	if !found || err != nil {
		return errors.New("want DEFAULT or RULE:[COUNT:FORMAT]")
	}
	r.components, r.format = int(components), format
	if filter, found := s.between("(", ")"); found {
		if r.filter, err = regexp.Compile("^(?:" + filter + ")$"); err != nil {
			return err
		}
	}
	from, found := s.between("s/", "/")
	if !found {
		return nil
	}
	r.to, found = s.between("", "/")
	if !found {
		return errors.New("want s/FROM/TO/")
	}
	r.everywhere = s.skip("g")
	r.from, err = regexp.Compile(from)
	return err
}

// ShortName returns the user for a principal.
func (r *Rules) ShortName(principal string) (string, error) {
	name, realm, hasRealm := strings.Cut(principal, "@")
	parts := append([]string{realm}, strings.Split(name, "/")...)
	wellFormed := len(parts) <= 3 && !strings.ContainsAny(realm, "/@") && !strings.Contains("/"+name+"/", "//") && hasRealm == (realm != "")
	switch {
	case !hasRealm && (!wellFormed || len(parts) == 2):
		return principal, nil
	case !wellFormed || strings.Contains(name, `\`):
		return "", fmt.Errorf("%.200q is not a name that auth_to_local can read", principal)
	}
	for _, rule := range r.rules {
		user, applies, err := rule.apply(parts, r.defaultRealm)
		switch {
		case err != nil:
			return "", fmt.Errorf("auth_to_local: %w", err)
		case applies && !r.lenient && strings.ContainsAny(user, "/@"):
			return "", fmt.Errorf("auth_to_local makes %.200q of %.200q, which is no simple name", user, principal)
		case applies:
			return user, nil
		}
	}
	if !r.lenient {
		return "", fmt.Errorf("no auth_to_local rule applies to %.200q", principal)
	}
	return principal, nil
}

var formatReference = regexp.MustCompile(`\$\d*`)

// apply is given the realm, and then the components.
func (r rule) apply(parts []string, defaultRealm string) (user string, applies bool, err error) {
	if r.isDefault {
		return parts[1], parts[0] == defaultRealm, nil
	}
	if len(parts)-1 != r.components {
		return "", false, nil
	}
	user = formatReference.ReplaceAllStringFunc(r.format, func(reference string) string {
		if index, bad := strconv.Atoi(reference[1:]); bad == nil && index < len(parts) {
			return parts[index]
		}
		err = fmt.Errorf("%s in %s names no part of the principal", reference, r.format)
		return ""
	})
	if err != nil || r.filter != nil && !r.filter.MatchString(user) {
		return "", false, err
	}
	if r.from != nil {
		user, err = replace(user, r.from, r.to, r.everywhere)
	}
	if r.lower {
		user = strings.ToLower(user)
	}
	return user, true, err
}

package groups

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-ldap/ldap/v3"
)

// search is the queries of one connection.
type search struct {
	*LDAP
	conn *ldap.Conn
	base string
}

// fill puts values in the place of {0}, {1} and so on, escaped so that no name can change a filter.
func fill(filter string, values ...string) string {
	var pairs []string
	for i, value := range values {
		pairs = append(pairs, "{"+strconv.Itoa(i)+"}", ldap.EscapeFilter(value))
	}
	if filter = strings.TrimSpace(filter); !strings.HasPrefix(filter, "(") { // Java does without the outer pair
		filter = "(" + filter + ")"
	}
	return strings.NewReplacer(pairs...).Replace(filter)
}

// pageSize is within Active Directory's limit for one answer.
const pageSize = 500

// find fails if the server cuts the list short, since a group that is left out could mean a looser tag.
func (s search) find(base, filter string) ([]*ldap.Entry, error) {
	attributes := slices.DeleteFunc(append([]string{s.GroupName, s.PosixUser, s.PosixGroup, s.MemberOf}, s.FilterValues...),
		func(name string) bool { return name == "" })
	result, err := s.conn.SearchWithPaging(&ldap.SearchRequest{
		BaseDN: strings.Trim(base+","+s.base, ","), Scope: ldap.ScopeWholeSubtree, DerefAliases: ldap.DerefAlways,
		TimeLimit: int((s.SearchLimit + time.Second - 1) / time.Second), Filter: filter, Attributes: attributes,
	}, pageSize)
	if err != nil {
		return nil, fmt.Errorf("search %q: %w", base, err)
	}
	return result.Entries, nil
}

func (s search) groupsOf(name string) ([]string, error) {
	users, err := s.find(s.UserBase, fill(s.UserFilter, name))
	if err != nil || len(users) == 0 {
		return nil, err
	}
	if names := s.listedGroups(users[0]); len(names) > 0 && s.Levels <= 0 {
		return names, nil
	}
	filter, err := s.filterFor(users[0])
	if err != nil {
		return nil, err
	}
	var names []string
	for level := 0; ; level++ {
		groups, err := s.find(s.GroupBase, filter)
		if err != nil {
			return nil, err
		}
		var members strings.Builder
		for _, group := range groups {
			name, err := attribute(group, s.GroupName)
			if err != nil {
				return nil, err
			}
			names = append(names, name)
			members.WriteString(fill(s.Member+"={0}", group.DN))
		}
		if level >= s.Levels || len(groups) == 0 || s.isPosix() {
			return names, nil
		}
		filter = "(&" + fill(s.GroupFilter) + "(|" + members.String() + "))"
	}
}

// listedGroups returns those that a user's own entry names, or none unless all can be read.
func (s search) listedGroups(user *ldap.Entry) (names []string) {
	for _, text := range user.GetEqualFoldAttributeValues(s.MemberOf) {
		dn, err := ldap.ParseDN(text)
		if err != nil || len(dn.RDNs) == 0 || !strings.EqualFold(dn.RDNs[0].Attributes[0].Type, s.GroupName) {
			return nil
		}
		names = append(names, dn.RDNs[0].Attributes[0].Value)
	}
	return names
}

func (s search) isPosix() bool {
	return strings.Contains(s.GroupFilter, "posixGroup") && strings.Contains(s.UserFilter, "posixAccount")
}

// filterFor returns the filter of the groups that a user is directly in.
func (s search) filterFor(user *ldap.Entry) (string, error) {
	filter, names := "(&"+fill(s.GroupFilter)+"("+s.Member+"={0}))", []string{"userDN"}
	if len(s.FilterValues) > 0 {
		filter, names = s.GroupFilter, s.FilterValues
	} else if s.isPosix() {
		filter, names = "(&"+fill(s.GroupFilter)+"(|("+s.PosixGroup+"={0})("+s.Member+"={1})))", []string{s.PosixGroup, s.PosixUser}
	}
	values := make([]string, len(names))
	for i, name := range names {
		var err error
		if values[i], err = attribute(user, name); err != nil {
			return "", err
		}
	}
	return fill(filter, values...), nil
}

func attribute(entry *ldap.Entry, name string) (string, error) {
	if strings.EqualFold(name, "userDN") {
		return entry.DN, nil
	}
	if value := entry.GetEqualFoldAttributeValue(name); value != "" {
		return value, nil
	}
	return "", fmt.Errorf("%q has no attribute %q", entry.DN, name)
}

package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func (p *Profile) addPath(client, server string, realms []string) {
	if p.Paths == nil {
		p.Paths = map[string]map[string][]string{}
	}
	if p.Paths[client] == nil {
		p.Paths[client] = map[string][]string{}
	}
	p.Paths[client][server] = append(p.Paths[client][server], realms...)
}

// CheckTransit fails if a ticket came through a realm that is not on the way from its client's to its server's.
// That way is in [capaths], or else it goes up and down the realms' names.
func (p Profile) CheckTransit(client, server, transited string) error {
	way, listed := p.Paths[client][server]
	if !listed {
		way = hierarchy(client, server)
	}
	for _, realm := range transitedRealms(client, server, transited) {
		if realm != client && realm != server && !slices.Contains(way, realm) {
			return fmt.Errorf("came through the realm %.100q, which its KDC has not approved and [capaths] in krb5.conf does not list", realm)
		}
	}
	return nil
}

// transitedRealms reads the list of RFC 4120, section 3.3.3.2, for realms that are named like domains.
// A name that ends in a dot goes on with the one before it, and an empty one stands for all between its neighbours.
func transitedRealms(client, server, encoded string) (realms []string) {
	if encoded = strings.TrimRight(encoded, "\x00"); encoded == "" {
		return nil
	}
	previous, skipped := "", false
	for name := range strings.SplitSeq(encoded+","+server, ",") {
		if name == "" {
			skipped = true
			continue
		}
		if strings.HasSuffix(name, ".") {
			name += previous
		}
		if skipped {
			realms = append(realms, hierarchy(cmp.Or(previous, client), name)...)
		}
		realms, previous, skipped = append(realms, name), name, false
	}
	return realms
}

// hierarchy returns the realms above two others, up to the first that they share.
func hierarchy(one, other string) []string {
	up, down := ancestry(one), ancestry(other)
	for len(up) > 1 && len(down) > 1 && up[len(up)-2] == down[len(down)-2] {
		up, down = up[:len(up)-1], down[:len(down)-1]
	}
	return slices.Concat(up, down)
}

// ancestry returns a realm and all above it.
func ancestry(realm string) (realms []string) {
	for found := true; found; _, realm, found = strings.Cut(realm, ".") {
		realms = append(realms, realm)
	}
	return realms
}

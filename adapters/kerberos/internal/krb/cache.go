package krb

import (
	"errors"

	"github.com/jcmturner/gokrb5/v8/credentials"
)

// ParseCache returns the ticket-granting ticket in a FILE: ticket cache, such as kinit writes.
func ParseCache(content []byte) (Ticket, error) {
	cache := &credentials.CCache{}
	if Decode(cache, content) != nil {
		return Ticket{}, errors.New("the file is not a ticket cache")
	}
	client := Named(cache.DefaultPrincipal.PrincipalName.NameString, cache.DefaultPrincipal.Realm)
	for _, entry := range cache.Credentials {
		service := Named(entry.Server.PrincipalName.NameString, entry.Server.Realm)
		if service == Granter(client.Realm, client.Realm) {
			ticket := Ticket{Client: client, Service: service, Key: entry.Key, Start: entry.AuthTime, End: entry.EndTime}
			return ticket, Decode(&ticket.Sealed, entry.Ticket)
		}
	}
	return Ticket{}, errors.New("the ticket cache has no ticket-granting ticket; run kinit")
}

// Granter returns the service whose tickets, issued in one realm, get tickets in another or the same.
func Granter(realm, issuer string) Principal {
	return Principal{Name: "krbtgt/" + realm, Realm: issuer}
}

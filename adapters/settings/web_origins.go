package settings

import (
	"regexp"
	"slices"
	"strings"

	"bobbin/adapters/settings/keys"
	"bobbin/adapters/web"
)

const crossOriginFilter = "org.apache.hadoop.security.HttpCrossOriginFilterInitializer"

// crossOrigin returns nil unless the site has both listed the filter and turned it on.
func (r *reader) crossOrigin(negotiates bool) *web.CrossOrigin {
	if !slices.Contains(keys.WebFilters.In(r.Aside()), crossOriginFilter) || !keys.CrossOrigin.In(r) && !keys.CrossOriginForAll.In(r) {
		return nil
	}
	c := &web.CrossOrigin{Methods: keys.AllowedMethods.In(r), Headers: keys.AllowedHeaders.In(r), MaxAge: keys.PreflightAge.In(r)}
	for _, origin := range keys.AllowedOrigins.In(r) {
		if origin == "*" && negotiates {
			r.advise("any web page can read logs with the Kerberos ticket of whoever visits it, since "+keys.AllowedOrigins.Name+" has *",
				"Name the origins of the cluster's own pages in "+keys.AllowedOrigins.Name+".")
		}
		expression, isExpression := strings.CutPrefix(origin, "regex:")
		if !isExpression {
			expression = strings.ReplaceAll(regexp.QuoteMeta(origin), `\*`, ".*")
		}
		expression = "^(?:" + expression + ")$"
		if _, err := regexp.Compile(expression); err != nil {
			r.Reject(keys.AllowedOrigins.Name, err.Error())
			continue
		}
		c.Origins = append(c.Origins, expression)
	}
	return c
}

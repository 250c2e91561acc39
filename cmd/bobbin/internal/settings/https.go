package settings

import (
	"strings"
	"time"

	"bobbin/adapters/siteconf"
	"bobbin/domain/https"
)

const (
	policyKey = rm + "application-https.policy"
	lifeKey   = "bobbin.https.certificate-lifetime"
)

// HTTPS is what "bobbin run --https" needs as the authority and the proxy.
type HTTPS struct {
	Policy https.Policy
	// Life is that of an application's certificate.
	Life time.Duration
}

// ForProxy returns the settings of "bobbin run --https".
func ForProxy(config *siteconf.Config) (HTTPS, error) {
	r := &reader{Config: config}
	key := lifeKey
	if r.String(key) == "" {
		key = rm + "delegation.token.max-lifetime"
	}
	settings := HTTPS{Policy: r.httpsPolicy(), Life: r.Duration(key, time.Millisecond)}
	if settings.Life < time.Second {
		r.Reject(key, "must be at least a second, to be the life of a certificate")
	}
	return settings, config.Err()
}

func (r *reader) httpsPolicy() https.Policy {
	if r.String(policyKey) == "" {
		return https.Optional
	}
	policy, err := https.ParsePolicy(r.String(policyKey))
	if err != nil {
		r.Reject(policyKey, err.Error())
	}
	return policy
}

// checkManagersPolicy only warns, since in a cluster the policy is the ResourceManager's to apply.
func (r *reader) checkManagersPolicy() {
	text, _ := r.Aside().Lookup(policyKey)
	if strings.TrimSpace(text) == "" {
		return
	}
	meant, err := https.ParsePolicy(strings.TrimSpace(text))
	if err == nil && https.AsHadoopReads(text) == meant {
		return
	}
	remedy := "Write exactly " + string(meant) + "."
	if err != nil {
		remedy = "Write exactly NONE, LENIENT or STRICT."
	}
	r.advise("Hadoop's ResourceManager silently reads "+policyKey+"="+strings.TrimSpace(text)+" as NONE, so no ApplicationMaster gets a certificate", remedy)
}

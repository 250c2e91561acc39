package profile

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
)

// firstWord drops a comment at the end of a line, which the format lacks and people write.
func firstWord(text string) string {
	word, _, _ := strings.Cut(strings.ReplaceAll(text, "\t", " "), " ")
	return word
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(firstWord(text)) {
	case "y", "yes", "true", "t", "1", "on":
		return true, nil
	case "n", "no", "false", "nil", "0", "off":
		return false, nil
	default:
		return false, errors.New("want true or false")
	}
}

// Each form has groups for days, hours, minutes and seconds.
var durationForms = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`^()()()(\d{1,9})$`),
		regexp.MustCompile(`^(?:(\d{1,4})-)?(\d{1,4}):(\d\d?)(?::(\d\d?))?$`),
		regexp.MustCompile(`^(?:(\d{1,4})d)?(?:(\d{1,6})h)?(?:(\d{1,7})m)?(?:(\d{1,9})s)?$`),
	}
})

func parseDuration(text string) (total time.Duration, _ error) {
	text, _, _ = strings.Cut(text, "#")
	for _, form := range durationForms() {
		counts := form.FindStringSubmatch(strings.Join(strings.Fields(text), ""))
		if counts == nil {
			continue
		}
		for i, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second} {
			count, _ := strconv.Atoi(counts[i+1]) // an empty one is zero
			total += time.Duration(count) * unit
		}
		if total > 0 {
			return total, nil
		}
	}
	return 0, errors.New("want a time such as 300, 10h 30m or 10:30")
}

var aesCiphers = []int32{
	etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES128_CTS_HMAC_SHA1_96,
	etypeID.AES256_CTS_HMAC_SHA384_192, etypeID.AES128_CTS_HMAC_SHA256_128,
}

func ciphersNamed(name string) []int32 {
	switch name {
	case "default", "aes":
		return aesCiphers
	case "aes256-cts-hmac-sha1-96", "aes256-cts", "aes256-sha1":
		return aesCiphers[0:1]
	case "aes128-cts-hmac-sha1-96", "aes128-cts", "aes128-sha1":
		return aesCiphers[1:2]
	case "aes256-cts-hmac-sha384-192", "aes256-sha2":
		return aesCiphers[2:3]
	case "aes128-cts-hmac-sha256-128", "aes128-sha2":
		return aesCiphers[3:4]
	default:
		return nil
	}
}

func parseCiphers(text string) (list []int32, _ error) {
	for word := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(text, ",", " "))) {
		for _, cipher := range ciphersNamed(strings.TrimLeft(word, "+-")) {
			if word[0] == '-' {
				list = slices.DeleteFunc(list, func(listed int32) bool { return listed == cipher })
			} else if !slices.Contains(list, cipher) {
				list = append(list, cipher)
			}
		}
	}
	if len(list) == 0 {
		return nil, errors.New("it lists no AES type, and only those are supported")
	}
	return list, nil
}

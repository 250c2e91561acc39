package keys

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// Spark's external shuffle service.
var (
	SparkPort       = spark.whole("spark.shuffle.service.port", "", 1, math.MaxUint16, "The port of [Spark's shuffle](../guides/spark.md), which executors take from their own settings.").orElse(7337)
	SparkIndexCache = spark.sparkSize("spark.shuffle.service.index.cache.size", "The most memory for the indexes of map outputs.").orElse(100 << 20)
	SparkTimeout    = spark.sparkTime("spark.network.timeout", "How long a connection may be idle; 0 or less is for ever.").orElse(2 * time.Minute)
	SparkIdle       = spark.sparkTime("spark.shuffle.io.connectionTimeout", "The same for the shuffle alone, which counts first.")
	SparkMerger     = spark.text("spark.shuffle.push.server.mergedShuffleFileManagerImpl", "", "The class that merges pushed blocks, which Bobbin lacks, and warns of.")

	SparkAuthenticate = spark.flag("spark.authenticate", "", "Whether applications without a secret are refused; one that has a secret must prove it in any case.").orElse(false)
	SparkPrivacy      = spark.flag("spark.network.sasl.serverAlwaysEncrypt", "", "Whether SASL is refused without encryption.").orElse(false)
	SparkAES          = spark.flag("spark.network.crypto.enabled", "", "Whether the next key counts; the AES handshake is accepted in any case.").orElse(false)
	SparkSASLFallback = spark.flag("spark.network.crypto.saslFallback", "", "Whether SASL is accepted too.").orElse(true)
	SparkAESVersion   = spark.whole("spark.network.crypto.authEngineVersion", "", 1, 2, "The only version of the AES handshake to accept; unless it is set, each job has its own.")
	SparkAESCipher    = spark.choice("spark.network.crypto.cipher", "", "AES/CTR/NoPadding|AES/GCM/NoPadding", "The only cipher to accept after it; unless it is set, each job has its own.")

	SparkTLS              = spark.flag("spark.ssl.rpc.enabled", "", "Whether the port speaks TLS, and nothing else.").orElse(false)
	SparkKeyStore         = spark.text("spark.ssl.rpc.keyStore", "", "The JKS or PKCS #12 store with the node's key.")
	SparkKeyStorePassword = spark.text("spark.ssl.rpc.keyStorePassword", "", "That store's password.")
	SparkKeyPassword      = spark.text("spark.ssl.rpc.keyPassword", "", "The key's password, if it has its own.")
	SparkPrivateKey       = spark.text("spark.ssl.rpc.privateKey", "", "A key in PEM and without a password, which takes the store's place.")
	SparkChain            = spark.text("spark.ssl.rpc.certChain", "", "That key's certificates, in PEM.")
	SparkProtocol         = spark.text("spark.ssl.rpc.protocol", "", "`TLSv1.2` or `TLSv1.3`, to allow only that.")
	SparkCiphers          = spark.list("spark.ssl.rpc.enabledAlgorithms", "", "The only cipher suites to offer.")
)

// Spark spells its units in other ways than Hadoop.
var (
	sparkTimeUnits = map[string]time.Duration{
		"": time.Second, "us": time.Microsecond, "ms": time.Millisecond, "s": time.Second, "m": time.Minute, "min": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
	}
	sparkSizeUnits = map[string]int64{
		"": 1, "b": 1, "k": 1 << 10, "kb": 1 << 10, "m": 1 << 20, "mb": 1 << 20, "g": 1 << 30, "gb": 1 << 30, "t": 1 << 40, "tb": 1 << 40,
	}
)

func (t *topic) sparkTime(name, means string) Setting[time.Duration] {
	return declare(t, name, "", "A time, such as `90s` or `2min`", means,
		withUnit(sparkTimeUnits, math.MinInt32, "must be a whole number with one of the units us, ms, s, min, h or d"))
}

func (t *topic) sparkSize(name, means string) Setting[int64] {
	return declare(t, name, "", "A size, such as `512k` or `1g`", means,
		withUnit(sparkSizeUnits, 0, "must be a whole number from 0, with one of the units b, k, m, g or t"))
}

func withUnit[T ~int64](units map[string]T, least int64, problem string) func(Source, string) T {
	return func(from Source, name string) T {
		text := strings.ToLower(from.String(name))
		digits := strings.TrimRight(text, "abcdefghijklmnopqrstuvwxyz")
		n, err := strconv.ParseInt(digits, 10, 64)
		unit := units[text[len(digits):]]
		if err != nil || unit == 0 || n < least || T(n) > math.MaxInt64/unit {
			from.Reject(name, problem)
			return 0
		}
		return T(max(n, -1)) * unit
	}
}

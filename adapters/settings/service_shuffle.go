package settings

import (
	"bobbin/adapters/pki"
	"bobbin/adapters/services/shuffle"
	"bobbin/adapters/settings/keys"
	"bobbin/adapters/siteconf"
)

// MapReduceShuffle is the name that MapReduce asks for, and Tez by default.
const MapReduceShuffle = "mapreduce_shuffle"

func (r *reader) mapReduceShuffle(name string) Service {
	return Service{
		Name: name, PortKey: keys.ShufflePort.Name, Port: int(keys.ShufflePort.In(r)), TLS: r.shuffleTLS(keys.ShuffleTLS),
		Kind: shuffle.Options{
			Algorithm:       keys.TokenAlgorithm.In(r),
			KeepAlive:       keys.ShuffleKeepAlive.In(r),
			IdleTimeout:     keys.ShuffleIdle.In(r),
			MaxConnections:  int(keys.ShuffleConnections.In(r)),
			AvoidSendfile:   !keys.ShuffleSendfile.In(r),
			IndexCacheBytes: keys.ShuffleIndexMB.In(r) << 20,
		},
	}
}

func (r *reader) tezShuffle(name string) Service {
	return Service{
		Name: name, PortKey: keys.TezPort.Name, Port: int(keys.TezPort.In(r)), TLS: r.shuffleTLS(keys.TezTLS),
		Kind: shuffle.Options{
			Tez:             true,
			Algorithm:       keys.TokenAlgorithm.In(r),
			KeepAlive:       keys.TezKeepAlive.In(r),
			IdleTimeout:     keys.TezIdle.In(r),
			MaxConnections:  int(keys.TezConnections.In(r)),
			AvoidSendfile:   !keys.TezSendfile.In(r),
			IndexCacheBytes: keys.TezIndexMB.In(r) << 20,
		},
	}
}

func (r *reader) shuffleTLS(enabled keys.Setting[bool]) *pki.Server {
	if !enabled.In(r) {
		return nil
	}
	return r.tlsServer(func(ssl *siteconf.Config) bool {
		if keys.ReducersCertificate.IsSet(ssl) {
			return keys.ReducersCertificate.In(ssl)
		}
		return keys.ReducersCertificate.In(r)
	})
}

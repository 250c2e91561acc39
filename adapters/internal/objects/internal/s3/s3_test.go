package s3

import (
	"net/http"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/webclient"
)

// Choosing credentials asks no server for them.
func TestWithoutKeysOrAnInstanceThereAreNoCredentials(t *testing.T) {
	if _, err := chooseCredentials(nil, fsconf.Settings{"AWS_EC2_METADATA_DISABLED": "true"}, webclient.Options{}); err == nil || !strings.Contains(err.Error(), "no credentials") {
		t.Errorf("got %v, want a complaint", err)
	}
}

func TestTheSDKsChainsTakeTheEnvironmentAndThenTheInstance(t *testing.T) {
	env := fsconf.Settings{"AWS_ACCESS_KEY_ID": "from-env", "AWS_SECRET_ACCESS_KEY": "secret"}
	for _, chain := range []string{"com.amazonaws.auth.DefaultAWSCredentialsProviderChain", "software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider"} {
		settings := fsconf.Settings{providersKey: chain, "access.key": "from-site", "secret.key": "secret"}
		provider, err := chooseCredentials(settings, env, webclient.Options{})
		if keys, is := provider.(*credentials.Static); !is || keys.AccessKeyID != "from-env" {
			t.Errorf("%s with an environment: got %T, %v", chain, provider, err)
		}
		provider, err = chooseCredentials(settings, nil, webclient.Options{})
		if _, is := provider.(instanceRole); !is {
			t.Errorf("%s without one: got %T, %v", chain, provider, err)
		}
	}
}

func TestAnUnknownProviderIsNeverPassedOver(t *testing.T) {
	settings := fsconf.Settings{providersKey: "a.AssumedRoleCredentialProvider, a.SimpleAWSCredentialsProvider", "access.key": "id", "secret.key": "secret"}
	if _, err := chooseCredentials(settings, nil, webclient.Options{}); err == nil || !strings.Contains(err.Error(), "a.AssumedRoleCredentialProvider") {
		t.Errorf("got %v, want a complaint", err)
	}
}

func TestAProxyGetsItsProtocolAndLogin(t *testing.T) {
	proxy := proxyOf(fsconf.Settings{
		"proxy.host": "::1", "proxy.port": "3128", "proxy.ssl.enabled": "true", "proxy.username": "a@b", "proxy.password": "c:/d",
	})
	if got, want := proxy.String(), "https://a%40b:c%3A%2Fd@[::1]:3128"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyAChecksumOfTheWholeContentIsVerified(t *testing.T) {
	const md5Tag = "d41d8cd98f00b204e9800998ecf8427e"
	for _, c := range []struct{ tag, header, value, want string }{
		{md5Tag, "X-Amz-Server-Side-Encryption", "AES256", "ETag"},
		{md5Tag, "X-Amz-Server-Side-Encryption", "aws:kms", ""},
		{md5Tag, "X-Amz-Checksum-Crc32c", "AAAAAA==", "CRC32C"},
		{md5Tag + "-2", "X-Amz-Checksum-Crc64nvme", "AAAAAAAAAAA=", "CRC64NVME"},
		{md5Tag + "-2", "X-Amz-Checksum-Crc32", "AAAAAA==-2", ""},
	} {
		got := ""
		if checksum := checksumOf(minio.ObjectInfo{ETag: c.tag}, http.Header{c.header: {c.value}}); checksum != nil {
			got = checksum.Name
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

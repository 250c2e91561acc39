package s3

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/fetch/internal/webclient"
)

const providersKey = "aws.credentials.provider"

// defaultProviders are Hadoop's without its last, which asks the cloud's metadata service.
var defaultProviders = []string{"TemporaryAWSCredentialsProvider", "SimpleAWSCredentialsProvider", "EnvironmentVariableCredentialsProvider"}

// chooseCredentials returns those of the first provider that has any. It goes by
// the class's own name, since each has moved between packages.
func chooseCredentials(settings, env source.Settings, web webclient.Options) (*credentials.Credentials, error) {
	providers := settings.List(providersKey)
	if len(providers) == 0 {
		providers = defaultProviders
	}
	for _, class := range providers {
		id, secret, token := settings.Get("access.key"), settings.Get("secret.key"), settings.Get("session.token")
		switch class[strings.LastIndexByte(class, '.')+1:] {
		case "TemporaryAWSCredentialsProvider":
			if token == "" {
				continue
			}
		case "SimpleAWSCredentialsProvider":
			token = ""
		case "EnvironmentVariableCredentialsProvider":
			id, secret, token = env.Get("AWS_ACCESS_KEY_ID"), env.Get("AWS_SECRET_ACCESS_KEY"), env.Get("AWS_SESSION_TOKEN")
		case "AnonymousAWSCredentialsProvider", "AnonymousAWSCredentials", "AnonymousCredentialsProvider":
			return credentials.NewStatic("", "", "", credentials.SignatureAnonymous), nil
		case "IAMInstanceCredentialsProvider", "InstanceProfileCredentialsProvider":
			return credentials.New(&credentials.IAM{Client: &http.Client{Transport: webclient.New(web)}}), nil
		default:
			return nil, fmt.Errorf("%s names %s, which is not supported", keyPrefix+providersKey, class)
		}
		if id != "" && secret != "" {
			return credentials.NewStaticV4(id, secret, token), nil
		}
	}
	return nil, errors.New("the node has no credentials for the bucket: set fs.s3a.access.key and fs.s3a.secret.key, or " + keyPrefix + providersKey)
}

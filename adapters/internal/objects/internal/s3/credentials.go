package s3

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/objects/bucket"
	"bobbin/adapters/internal/webclient"
)

const providersKey = "aws.credentials.provider"

// origin is a place where credentials may be.
type origin int

const (
	sessionKeys origin = iota
	plainKeys
	environment
	instance // the cloud's metadata service
	anonymous
)

// defaultOrigins are Hadoop's.
var defaultOrigins = []origin{sessionKeys, plainKeys, environment, instance}

// providers go by a class's own name, since each has moved between packages.
// Of the SDK's chains, these are the links that a node has.
var providers = map[string][]origin{
	"TemporaryAWSCredentialsProvider":          {sessionKeys},
	"SimpleAWSCredentialsProvider":             {plainKeys},
	"EnvironmentVariableCredentialsProvider":   {environment},
	"AnonymousAWSCredentialsProvider":          {anonymous},
	"AnonymousAWSCredentials":                  {anonymous},
	"AnonymousCredentialsProvider":             {anonymous},
	"IAMInstanceCredentialsProvider":           {instance},
	"InstanceProfileCredentialsProvider":       {instance},
	"SharedInstanceProfileCredentialsProvider": {instance},
	"EC2ContainerCredentialsProviderWrapper":   {instance},
	"DefaultAWSCredentialsProviderChain":       {environment, instance},
	"DefaultCredentialsProvider":               {environment, instance},
}

// originsOf stops at the first provider that it does not know, since one after it may be another identity.
func originsOf(classes []string) (origins []origin, _ error) {
	if len(classes) == 0 {
		return defaultOrigins, nil
	}
	for _, class := range classes {
		more, known := providers[bucket.ClassName(class)]
		if !known {
			return origins, fmt.Errorf("names %s, which is not supported", class)
		}
		origins = append(origins, more...)
	}
	return origins, nil
}

// chooseCredentials returns the first provider that has any. It asks no server.
func chooseCredentials(settings, env fsconf.Settings, web webclient.Options) (credentials.Provider, error) {
	origins, unsupported := originsOf(settings.List(providersKey))
	for _, origin := range origins {
		id, secret, token := settings.Get("access.key"), settings.Get("secret.key"), settings.Get("session.token")
		switch origin {
		case sessionKeys:
			if token == "" {
				continue
			}
		case plainKeys:
			token = ""
		case environment:
			id, secret, token = env.Get("AWS_ACCESS_KEY_ID"), env.Get("AWS_SECRET_ACCESS_KEY"), env.Get("AWS_SESSION_TOKEN")
		case instance:
			if env.Bool("AWS_EC2_METADATA_DISABLED", false) {
				continue
			}
			client := &http.Client{Transport: webclient.New(web.ForMetadata())}
			return instanceRole{&credentials.IAM{Client: client, Endpoint: env.Get("AWS_EC2_METADATA_SERVICE_ENDPOINT")}}, nil
		case anonymous:
			return &credentials.Static{Value: credentials.Value{SignerType: credentials.SignatureAnonymous}}, nil
		}
		if id != "" && secret != "" {
			keys := credentials.Value{AccessKeyID: id, SecretAccessKey: secret, SessionToken: token, SignerType: credentials.SignatureV4}
			return &credentials.Static{Value: keys}, nil
		}
	}
	if unsupported != nil {
		return nil, fmt.Errorf("%s %w", keyPrefix+providersKey, unsupported)
	}
	return nil, errors.New("the node has no credentials for the bucket: set fs.s3a.access.key and fs.s3a.secret.key, or " + keyPrefix + providersKey)
}

// instanceRole says whose failure it is, since a site that has only forgotten its keys comes here too.
type instanceRole struct{ *credentials.IAM }

func (r instanceRole) RetrieveWithCredContext(context *credentials.CredContext) (credentials.Value, error) {
	keys, err := r.IAM.RetrieveWithCredContext(context)
	if err != nil {
		return keys, fmt.Errorf("the node has no credentials for the bucket: fs.s3a.access.key gives none, nor does the instance's role: %w", webclient.Cause(err))
	}
	return keys, nil
}

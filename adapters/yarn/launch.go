package yarn

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"bobbin/adapters/internal/pb"
	"bobbin/adapters/internal/tokenfile"
	"bobbin/domain"
	"bobbin/ports"
)

var (
	resourceTypes = map[pb.LocalResource_LocalResourceType]domain.ResourceType{
		pb.LocalResource_FILE:    domain.File,
		pb.LocalResource_ARCHIVE: domain.Archive,
		pb.LocalResource_PATTERN: domain.Pattern,
	}
	visibilities = map[pb.LocalResource_LocalResourceVisibility]domain.Visibility{
		pb.LocalResource_PUBLIC:      domain.Public,
		pb.LocalResource_PRIVATE:     domain.Private,
		pb.LocalResource_APPLICATION: domain.Application,
	}
)

func decodeSpec(token *pb.ContainerTokenIdentifier, launch *pb.ContainerLaunchContext) domain.ContainerSpec {
	services := convertAll(launch.GetServiceData(), (*pb.StringBytesMap).GetKey)
	slices.Sort(services)
	return domain.ContainerSpec{
		ID:            decodeContainerID(token.GetContainerId()),
		User:          token.GetAppSubmitter(),
		Capacity:      decodeCapacity(token.GetResource()),
		Priority:      token.GetPriority().GetPriority(),
		Created:       decodeTime(token.GetCreationTime()),
		Version:       token.GetVersion(),
		Master:        token.GetContainerType() == pb.ContainerTokenIdentifier_APPLICATION_MASTER,
		Opportunistic: token.GetExecutionType() == pb.ExecutionType_OPPORTUNISTIC,
		NodeLabel:     token.GetNodeLabelExpression(),
		AllocationID:  token.GetAllocationRequestId(),
		Tags:          token.GetAllocationTags(),
		ManagerID:     token.GetRmIdentifier(),
		Expires:       decodeTime(token.GetExpiryTimestamp()),
		Resources:     decodeResources(launch.GetLocalResources()),
		Services:      slices.Compact(services),
		Flow:          decodeFlow(token, launch),
		Retry:         decodeRetry(launch.GetContainerRetryContext()),
		App:           decodeAppSpec(token.GetLogAggregationContext(), launch.GetApplicationAcls()),
	}
}

// decodeFlow reads the variables that the ResourceManager gives a master. As they are stored, long ones are passed over.
func decodeFlow(token *pb.ContainerTokenIdentifier, launch *pb.ContainerLaunchContext) *domain.Flow {
	const longest = 1024
	var flow domain.Flow
	for _, variable := range launch.GetEnvironment() {
		switch name, value := variable.GetKey(), variable.GetValue(); {
		case len(value) > longest:
		case name == "TIMELINE_FLOW_NAME_TAG":
			flow.Name = value
		case name == "TIMELINE_FLOW_VERSION_TAG":
			flow.Version = value
		case name == "TIMELINE_FLOW_RUN_ID_TAG":
			flow.Run, _ = strconv.ParseInt(value, 10, 64) // with zero, the collector has its default
		}
	}
	if flow == (domain.Flow{}) || token.GetContainerType() != pb.ContainerTokenIdentifier_APPLICATION_MASTER {
		return nil
	}
	return &flow
}

func decodeLaunch(launch *pb.ContainerLaunchContext) (*ports.LaunchContext, error) {
	tokens, err := tokenfile.WithoutSecrets(launch.GetTokens())
	if err != nil {
		return nil, &domain.RefusalError{Reason: domain.RefusedInvalid, Message: err.Error()}
	}
	env := make(map[string]string, len(launch.GetEnvironment()))
	for _, variable := range launch.GetEnvironment() {
		env[variable.GetKey()] = variable.GetValue()
	}
	context := &ports.LaunchContext{Commands: launch.GetCommand(), Env: env, Credentials: launch.GetTokens(), Tokens: tokens}
	if services := launch.GetServiceData(); len(services) > 0 {
		context.Services = make(map[string][]byte, len(services))
		for _, service := range services {
			context.Services[service.GetKey()] = service.GetValue()
		}
	}
	return context, nil
}

// decodeResources orders the entries by link. As in Java's map, the last of equal links wins.
func decodeResources(entries []*pb.StringLocalResourceMap) []domain.ResourceRequest {
	byLink := make(map[string]*pb.LocalResource, len(entries))
	for _, entry := range entries {
		byLink[entry.GetKey()] = entry.GetValue()
	}
	return convertAll(slices.Sorted(maps.Keys(byLink)), func(link string) domain.ResourceRequest {
		return decodeResource(link, byLink[link])
	})
}

// decodeResource leaves zero what is absent, for the core to refuse. The getters would invent a type and a visibility.
func decodeResource(link string, resource *pb.LocalResource) domain.ResourceRequest {
	request := domain.ResourceRequest{Link: link}
	if resource == nil {
		return request
	}
	request.Source, request.Upload = decodeURL(resource.GetResource()), resource.GetShouldBeUploadedToSharedCache()
	request.Source.Modified, request.Source.Pattern = resource.GetTimestamp(), resource.GetPattern()
	if resource.Type != nil {
		request.Source.Type = resourceTypes[resource.GetType()]
	}
	if resource.Visibility != nil {
		request.Visibility = visibilities[resource.GetVisibility()]
	}
	return request
}

// decodeURL follows Hadoop's URL.toPath, but leaves out user information that may hold a password.
func decodeURL(url *pb.URL) domain.Source {
	source := domain.Source{Scheme: url.GetScheme(), Authority: url.GetHost()}
	if strings.Contains(source.Authority, ":") && !strings.HasPrefix(source.Authority, "[") {
		source.Authority = "[" + source.Authority + "]"
	}
	if source.Authority != "" && url.GetPort() > 0 {
		source.Authority += ":" + strconv.Itoa(int(url.GetPort()))
	}
	source.Authority = domain.Authority(source.Scheme, url.GetUserInfo(), source.Authority)
	if url.GetFile() != "" {
		source.Path = path.Clean(url.GetFile())
	}
	return source
}

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.security.PrivilegedExceptionAction;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.*;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.NMProxy;
import org.apache.hadoop.yarn.client.api.SharedCacheClient;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.util.ConverterUtils;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/**
 * Submits applications and is their unmanaged ApplicationMaster, using only Hadoop's own clients.
 * Each line of input is a call and each line of output its answer, as client_test.go declares them.
 */
public class Client {
  static final Configuration conf = new YarnConfiguration();
  static final Map<String, Master> masters = new HashMap<>();

  public static void main(String[] args) throws Exception {
    conf.setInt(YarnConfiguration.CLIENT_NM_CONNECT_RETRY_INTERVAL_MS, 50);
    conf.setInt(YarnConfiguration.RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS, 50);
    conf.setInt("ipc.client.connect.retry.interval", 20);
    conf.setInt("ipc.client.connection.maxidletime", 0); // as NMClient does
    var json = new ObjectMapper();
    var in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      var answer = new HashMap<String, Object>();
      try {
        answer.put("Value", perform(json.readTree(line)));
      } catch (Throwable e) {
        answer.put("Thrown", e.toString());
      }
      System.out.write(json.writeValueAsBytes(answer));
      System.out.println();
    }
    System.exit(0);
  }

  static Object perform(JsonNode call) throws Throwable {
    Master master = masters.get(call.path("App").asText());
    return switch (call.path("Method").asText()) {
      case "submit" -> {
        master = new Master(call.path("User").asText());
        masters.put(master.id.toString(), master);
        yield master.id.toString();
      }
      case "upload" -> {
        var to = new Path(call.path("To").asText());
        to.getFileSystem(conf).copyFromLocalFile(new Path(call.path("From").asText()), to);
        yield null;
      }
      case "erasure-code" -> {
        var dir = new Path(call.path("To").asText());
        ((DistributedFileSystem) dir.getFileSystem(conf)).setErasureCodingPolicy(dir, null);
        yield null;
      }
      case "credentials" -> describe(Credentials.readTokenStorageFile(new File(call.path("From").asText()), conf));
      default -> master.perform(call);
    };
  }

  static class Master {
    final ApplicationId id;
    final UserGroupInformation submitter;
    final YarnClient yarn;
    final ApplicationMasterProtocol scheduler;
    final Map<ContainerId, Container> containers = new HashMap<>();
    final Map<ContainerId, ContainerStatus> completed = new HashMap<>();
    NMToken nodeToken;
    int responseId;

    Master(String user) throws Exception {
      submitter = UserGroupInformation.createRemoteUser(user);
      yarn = submitter.doAs((PrivilegedExceptionAction<YarnClient>) () -> {
        var client = YarnClient.createYarnClient();
        client.init(conf);
        client.start();
        return client;
      });
      var context = yarn.createApplication().getApplicationSubmissionContext();
      context.setUnmanagedAM(true);
      context.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
      id = yarn.submitApplication(context);
      while (!isLaunched()) Thread.sleep(20);
      var token = yarn.getAMRMToken(id);
      token.setService(ClientRMProxy.getAMRMTokenService(conf));
      submitter.addToken(token);
      scheduler = submitter.doAs((PrivilegedExceptionAction<ApplicationMasterProtocol>)
          () -> ClientRMProxy.createRMProxy(conf, ApplicationMasterProtocol.class));
      scheduler.registerApplicationMaster(RegisterApplicationMasterRequest.newInstance("localhost", -1, ""));
    }

    boolean isLaunched() throws Exception {
      return yarn.getApplicationAttempts(id).stream()
          .anyMatch(attempt -> attempt.getYarnApplicationAttemptState() == YarnApplicationAttemptState.LAUNCHED);
    }

    Object perform(JsonNode call) throws Throwable {
      var container = call.has("Container") ? ContainerId.fromString(call.get("Container").asText()) : null;
      switch (call.path("Method").asText()) {
        case "ask" -> heartbeat(List.of(
            ResourceRequest.newInstance(Priority.newInstance(containers.size()), ResourceRequest.ANY, size(call), call.path("Count").asInt(1))));
        case "allocated" -> {
          heartbeat(List.of());
          return containers.keySet().stream().sorted().map(ContainerId::toString).toList();
        }
        case "completion" -> {
          heartbeat(List.of());
          return completed.containsKey(container) ? describe(completed.get(container)) : null;
        }
        case "start" -> {
          var token = forgeIf(call, "container", containers.get(container).getContainerToken());
          var request = StartContainerRequest.newInstance(launchContext(call.get("Launch")), token);
          var response = node(call).startContainers(StartContainersRequest.newInstance(List.of(request)));
          throwAny(response.getFailedRequests());
          var metadata = new HashMap<String, String>();
          response.getAllServicesMetaData().forEach((name, bytes) -> metadata.put(name, UTF_8.decode(bytes).toString()));
          return metadata;
        }
        case "stop" -> throwAny(node(call).stopContainers(StopContainersRequest.newInstance(List.of(container))).getFailedRequests());
        case "status" -> {
          var response = node(call).getContainerStatuses(GetContainerStatusesRequest.newInstance(List.of(container)));
          throwAny(response.getFailedRequests());
          return describe(response.getContainerStatuses().get(0));
        }
        case "signal through node" -> node(call).signalToContainer(SignalContainerRequest.newInstance(container, signal(call)));
        case "signal through manager" -> yarn.signalToContainer(container, signal(call));
        case "use" -> {
          return use(new Path(call.path("From").asText()));
        }
        case "finish" -> {
          var request = FinishApplicationMasterRequest.newInstance(FinalApplicationStatus.SUCCEEDED, "", "");
          scheduler.finishApplicationMaster(request);
        }
        default -> throw new IllegalArgumentException("unknown method in " + call);
      }
      return null;
    }

    Resource size(JsonNode call) throws Exception {
      if (!call.has("GPUs")) return Resource.newInstance(64, 1);
      ResourceUtils.reinitializeResources(yarn.getResourceTypeInfo()); // they were declared after this JVM began
      return Resource.newInstance(64, 1, Map.of("yarn.io/gpu", call.get("GPUs").asLong()));
    }

    /** Returns where the shared cache has a file's bytes, or null. */
    String use(Path file) throws Exception {
      return submitter.doAs((PrivilegedExceptionAction<String>) () -> {
        try (var cache = SharedCacheClient.createSharedCacheClient()) {
          cache.init(conf);
          cache.start();
          URL found = cache.use(id, cache.getFileChecksum(file));
          return found == null ? null : found.toPath().toString();
        }
      });
    }

    void heartbeat(List<ResourceRequest> asks) throws Exception {
      var response = scheduler.allocate(AllocateRequest.newInstance(responseId, 0, asks, List.of(), null));
      responseId = response.getResponseId();
      response.getNMTokens().forEach(token -> nodeToken = token);
      response.getAllocatedContainers().forEach(container -> containers.put(container.getId(), container));
      response.getCompletedContainersStatuses().forEach(status -> completed.put(status.getContainerId(), status));
    }

    ContainerManagementProtocol node(JsonNode call) {
      var address = NetUtils.createSocketAddr(nodeToken.getNodeId().toString());
      var attempt = UserGroupInformation.createRemoteUser(ApplicationAttemptId.newInstance(id, 1).toString());
      attempt.addToken(ConverterUtils.convertFromYarn(forgeIf(call, "node", nodeToken.getToken()), address));
      return NMProxy.createNMProxy(conf, ContainerManagementProtocol.class, attempt, YarnRPC.create(conf), address);
    }
  }

  /** Spoils the token's password if the call asks for a wrong token of this kind. */
  static Token forgeIf(JsonNode call, String kind, Token token) {
    if (!call.path("WrongToken").asText().equals(kind)) return token;
    var identifier = new byte[token.getIdentifier().remaining()];
    token.getIdentifier().duplicate().get(identifier);
    return Token.newInstance(identifier, token.getKind(), new byte[20], token.getService());
  }

  static SignalContainerCommand signal(JsonNode call) {
    return SignalContainerCommand.valueOf(call.get("Signal").asText());
  }

  static void throwAny(Map<ContainerId, SerializedException> failures) throws Throwable {
    for (var failure : failures.values()) throw failure.deSerialize();
  }

  static ContainerLaunchContext launchContext(JsonNode launch) throws Exception {
    var resources = new HashMap<String, LocalResource>();
    for (JsonNode resource : launch.path("Resources")) {
      var path = new Path(resource.get("URL").asText());
      var files = path.getFileSystem(conf);
      long modified = files.exists(path) ? files.getFileStatus(path).getModificationTime() : 0;
      resources.put(resource.get("Link").asText(), LocalResource.newInstance(URL.fromPath(path),
          LocalResourceType.valueOf(resource.get("Type").asText()),
          LocalResourceVisibility.valueOf(resource.get("Visibility").asText()), -1, modified - resource.get("Age").asLong(),
          resource.get("Pattern").asText().isEmpty() ? null : resource.get("Pattern").asText(), resource.get("Upload").asBoolean()));
    }
    var env = new HashMap<String, String>();
    launch.path("Env").fields().forEachRemaining(variable -> env.put(variable.getKey(), variable.getValue().asText()));
    var services = new HashMap<String, ByteBuffer>();
    launch.path("Services").fields().forEachRemaining(data -> services.put(data.getKey(), UTF_8.encode(data.getValue().asText())));
    var context = ContainerLaunchContext.newInstance(resources, env, List.of(launch.get("Command").asText()), services, credentials(launch), null);
    if (launch.has("Retries")) {
      context.setContainerRetryContext(ContainerRetryContext.newInstance(ContainerRetryPolicy.RETRY_ON_ALL_ERRORS, null, launch.get("Retries").asInt(), 0));
    }
    return context;
  }

  /** Carries the launch's secret both as a token's password and as a secret key. */
  static ByteBuffer credentials(JsonNode launch) throws Exception {
    if (!launch.has("Secret")) return null;
    byte[] secret = launch.get("Secret").asText().getBytes(UTF_8);
    var credentials = new Credentials();
    credentials.addToken(new Text("token"), new org.apache.hadoop.security.token.Token<>(new byte[1], secret, new Text("TEST"), new Text()));
    credentials.addSecretKey(new Text("key"), secret);
    var out = new DataOutputBuffer();
    credentials.writeTokenStorageToStream(out);
    return ByteBuffer.wrap(out.getData(), 0, out.getLength());
  }

  static Map<String, String> describe(Credentials credentials) {
    var secrets = new HashMap<String, String>();
    credentials.getTokenMap().forEach((alias, token) -> secrets.put(alias.toString(), new String(token.getPassword(), UTF_8)));
    credentials.getSecretKeyMap().forEach((alias, key) -> secrets.put(alias.toString(), new String(key, UTF_8)));
    return secrets;
  }

  static Map<String, Object> describe(ContainerStatus status) {
    return Map.of("State", status.getState(), "Exit", status.getExitStatus(), "Diagnostics", Objects.toString(status.getDiagnostics(), ""));
  }
}

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.*;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.*;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.Records;

/** Runs the launches in one JSON file, and writes what it saw of each to another. It cannot tell which node it talks to. */
public class Twin {
  static final YarnConfiguration conf = new YarnConfiguration();
  static final YarnClient yarn = YarnClient.createYarnClient();
  static final AMRMClient<AMRMClient.ContainerRequest> scheduler = AMRMClient.createAMRMClient();
  static final NMClient node = NMClient.createNMClient();
  static final Deque<Container> granted = new ArrayDeque<>();
  static final Map<ContainerId, ContainerStatus> completed = new ConcurrentHashMap<>();

  public static void main(String[] args) {
    try {
      var json = new ObjectMapper();
      var launches = new ArrayList<Launch>();
      json.readTree(new File(args[0])).forEach(spec -> launches.add(new Launch(spec)));
      register();
      allocate(launches);
      // A heartbeat lets the node forget what has ended, so the launches that need one come last.
      runAll(launches.stream().filter(launch -> !launch.needsHeartbeat()).toList(), 8);
      runAll(launches.stream().filter(Launch::needsHeartbeat).toList(), 1);
      var answers = new TreeMap<String, Object>();
      for (var launch : launches) answers.put(launch.spec.get("name").asText(), launch.finish());
      json.writeValue(new File(args[1]), answers);
      scheduler.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", "");
      System.exit(0);
    } catch (Exception e) {
      e.printStackTrace();
      System.exit(1);
    }
  }

  static void register() throws Exception {
    yarn.init(conf);
    yarn.start();
    var context = yarn.createApplication().getApplicationSubmissionContext();
    context.setUnmanagedAM(true);
    context.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    var id = yarn.submitApplication(context);
    await("the attempt", () -> yarn.getApplicationAttempts(id).stream()
        .anyMatch(attempt -> attempt.getYarnApplicationAttemptState() == YarnApplicationAttemptState.LAUNCHED));
    var token = yarn.getAMRMToken(id);
    token.setService(ClientRMProxy.getAMRMTokenService(conf));
    UserGroupInformation.getCurrentUser().addToken(token);
    for (var service : List.of(scheduler, node)) {
      service.init(conf);
      service.start();
    }
    scheduler.registerApplicationMaster("localhost", -1, "");
  }

  static void allocate(List<Launch> launches) throws Exception {
    for (var unused : launches) {
      scheduler.addContainerRequest(new AMRMClient.ContainerRequest(Resource.newInstance(96, 1), null, null, Priority.newInstance(1)));
    }
    await("the containers", () -> heartbeat() && granted.size() >= launches.size());
    for (var launch : launches) launch.container = granted.remove();
  }

  static boolean heartbeat() throws Exception {
    var response = scheduler.allocate(0);
    granted.addAll(response.getAllocatedContainers());
    response.getCompletedContainersStatuses().forEach(status -> completed.put(status.getContainerId(), status));
    return true;
  }

  static void runAll(List<Launch> launches, int atOnce) throws Exception {
    for (var result : Executors.newFixedThreadPool(atOnce).invokeAll(launches)) result.get();
  }

  static void await(String what, Callable<Boolean> condition) throws Exception {
    for (long end = System.nanoTime() + TimeUnit.MINUTES.toNanos(2); !condition.call(); Thread.sleep(50)) {
      if (System.nanoTime() > end) throw new TimeoutException("gave up waiting for " + what);
    }
  }

  static List<String> texts(JsonNode list) {
    var texts = new ArrayList<String>();
    list.forEach(item -> texts.add(item.asText()));
    return texts;
  }

  static class Launch implements Callable<Void> {
    final JsonNode spec;
    final Map<String, String> seen = new TreeMap<>();
    Container container;
    boolean started;

    Launch(JsonNode spec) {
      this.spec = spec;
    }

    boolean needsHeartbeat() {
      return texts(spec.path("steps")).contains("release");
    }

    @Override
    public Void call() throws Exception {
      seen.put("start", outcome(() -> {
        seen.put("services", String.join(" ", new TreeSet<>(node.startContainer(container, context()).keySet())));
        return started = true;
      }));
      if (started) {
        for (String step : texts(spec.path("steps"))) take(step);
        await("the end of " + spec.get("name"), () -> status().getState() == ContainerState.COMPLETE);
        see("final", status());
      }
      return null;
    }

    Map<String, String> finish() throws Exception {
      if (started) {
        await("the ResourceManager to hear of " + spec.get("name"), () -> completed.containsKey(container.getId()) || !heartbeat());
        see("reported", completed.get(container.getId()));
      }
      seen.put("id", container.getId().toString());
      return seen;
    }

    ContainerLaunchContext context() throws Exception {
      var env = new HashMap<String, String>();
      spec.path("env").fields().forEachRemaining(entry -> env.put(entry.getKey(), entry.getValue().asText()));
      var services = new HashMap<String, ByteBuffer>();
      for (String name : texts(spec.path("services"))) services.put(name, ByteBuffer.wrap(new byte[4]));
      var context = ContainerLaunchContext.newInstance(resources(), env, texts(spec.path("command")), services, credentials(), null);
      if (spec.has("retry")) {
        var codes = new HashSet<Integer>();
        spec.at("/retry/codes").forEach(code -> codes.add(code.asInt()));
        var policy = codes.isEmpty() ? ContainerRetryPolicy.RETRY_ON_ALL_ERRORS : ContainerRetryPolicy.RETRY_ON_SPECIFIC_ERROR_CODES;
        context.setContainerRetryContext(ContainerRetryContext.newInstance(policy, codes, spec.at("/retry/most").asInt(), 0));
      }
      return context;
    }

    Map<String, LocalResource> resources() {
      var resources = new HashMap<String, LocalResource>();
      for (var each : spec.path("resources")) {
        var file = new File(each.get("file").asText());
        resources.put(each.get("link").asText(), LocalResource.newInstance(
            URL.newInstance("file", null, -1, file.getPath()), LocalResourceType.valueOf(each.path("type").asText("FILE")),
            LocalResourceVisibility.valueOf(each.path("visibility").asText("APPLICATION")),
            file.length(), file.lastModified() + (each.has("stale") ? 1000 : 0), each.path("pattern").asText(null)));
      }
      return resources;
    }

    ByteBuffer credentials() throws Exception {
      if (!spec.has("secret")) return null;
      var credentials = new Credentials();
      credentials.addSecretKey(new Text("secret"), spec.get("secret").asText().getBytes(UTF_8));
      var bytes = new DataOutputBuffer();
      credentials.writeTokenStorageToStream(bytes);
      return ByteBuffer.wrap(bytes.getData(), 0, bytes.getLength());
    }

    void take(String step) throws Exception {
      var id = container.getId();
      switch (step.split(" ")[0]) {
        case "await" -> await(step + " in " + spec.get("name"), () -> log(step.split(" ")[1]) != null);
        case "proceed" -> Files.createFile(log("ready").resolveSibling("proceed"));
        case "call" -> call(step.split(" ")[1]);
        case "status" -> {
          await("an address for " + spec.get("name"), () -> status().getHost() != null);
          see("running", status());
          seen.put("running address", status().getIPs() + " " + status().getHost() + " " + status().getExposedPorts());
        }
        case "stop" -> node.stopContainer(id, container.getNodeId());
        case "signal" -> yarn.signalToContainer(id, SignalContainerCommand.valueOf(step.split(" ")[1]));
        case "restart" -> node.restartContainer(id);
        case "commit" -> seen.put(step, outcome(() -> {
          node.commitLastReInitialization(id);
          return true;
        }));
        case "release" -> {
          scheduler.releaseAssignedContainer(id);
          heartbeat();
        }
        default -> throw new IllegalArgumentException("there is no step " + step);
      }
    }

    /** Has an account of the host's send its name to the port that the container has noted. Root keeps its socket until it is heard. */
    void call(String account) throws Exception {
      String send = "exec >/dev/udp/127.0.0.1/$1; printf $0; while [ $0 = root -a -e $2 ]; do sleep 0.05; done";
      Path note = log("port");
      var command = List.of("setpriv", "--reuid", account, "bash", "-c", send, account, Files.readString(note), note.toString());
      int status = new ProcessBuilder(command).inheritIO().start().waitFor();
      if (status != 0) throw new IllegalStateException(account + " cannot call: " + status);
    }

    Path log(String name) {
      var id = container.getId();
      return Arrays.stream(conf.getStrings(YarnConfiguration.NM_LOG_DIRS))
          .map(dir -> Path.of(dir, id.getApplicationAttemptId().getApplicationId().toString(), id.toString(), name))
          .filter(Files::exists).findAny().orElse(null);
    }

    ContainerStatus status() throws Exception {
      return node.getContainerStatus(container.getId(), container.getNodeId());
    }

    void see(String when, ContainerStatus status) {
      seen.put(when + " state", status.getState() + " " + status.getContainerSubState());
      seen.put(when + " exit", Integer.toString(status.getExitStatus()));
      seen.put(when + " size", status.getCapability() + " " + status.getExecutionType());
      seen.put(when + " diagnostics", status.getDiagnostics());
    }

    static String outcome(Callable<Boolean> call) throws Exception {
      try {
        call.call();
        return "accepted";
      } catch (YarnException | java.io.IOException e) {
        return e.getClass().getSimpleName();
      }
    }
  }
}

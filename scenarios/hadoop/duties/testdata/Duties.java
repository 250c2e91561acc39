import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.*;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.*;
import java.util.concurrent.Callable;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.ToolRunner;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.*;
import org.apache.hadoop.yarn.client.cli.NodeCLI;
import org.apache.hadoop.yarn.client.cli.RMAdminCLI;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.Records;

/** Each line of input names a check, and each line of output has what that saw. It cannot tell which node it talks to. */
public class Duties {
  static final YarnConfiguration conf = new YarnConfiguration();
  static final String node = conf.get(YarnConfiguration.NM_ADDRESS);
  static final Path files = Path.of(conf.get(YarnConfiguration.RM_NODES_EXCLUDE_FILE_PATH)).getParent();
  static final Map<String, String> seen = new TreeMap<>();
  static final String IDLE = "while true; do sleep 0.05; done";
  static UserGroupInformation submitter;
  static Master master;
  static Container survivor;

  public static void main(String[] args) throws Exception {
    conf.setInt(YarnConfiguration.CLIENT_NM_CONNECT_RETRY_INTERVAL_MS, 50);
    conf.setInt("ipc.client.connect.retry.interval", 20);
    var answers = System.out;
    System.setOut(System.err);
    var in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String check = in.readLine(); check != null; check = in.readLine()) {
      seen.clear();
      // Connections are kept for each user, so each application needs one of its own.
      if (master == null) submitter = UserGroupInformation.createRemoteUser("alice");
      var method = Duties.class.getDeclaredMethod(check);
      submitter.doAs((PrivilegedExceptionAction<Void>) () -> {
        try {
          if (master == null) master = new Master();
          method.invoke(null);
          if (survivor == null && master != null) master.finish();
        } catch (Exception e) {
          e.printStackTrace();
          see("thrown", Objects.toString(e.getCause(), e.toString()).lines().findFirst().orElse(""));
          if (master != null) master.yarn.killApplication(master.id);
          master = null;
        }
        return null;
      });
      answers.println(new ObjectMapper().writeValueAsString(seen));
    }
    System.exit(0);
  }

  static void offer() throws Exception {
    var capability = master.report().getCapability();
    see("memory, vcores", capability.getMemorySize() + ", " + capability.getVirtualCores());
    see("fuel", capability.getResourceValue("example.com/fuel"));
    var size = Resource.newInstance(64, 1);
    size.setResourceValue("example.com/fuel", 2);
    var container = master.start(master.allocate(size, ExecutionType.GUARANTEED), launch(IDLE));
    see("a container's fuel", master.status(container).getCapability().getResourceValue("example.com/fuel"));
    admin("-updateNodeResource", node, "2048", "3");
    await("the new size", () -> nodeStatus("Memory-Capacity").equals("2048MB"));
    // The node runs both of these at once only if it has heard of its new size.
    for (int i = 0; i < 2; i++) {
      var large = master.start(master.allocate(Resource.newInstance(800, 1), ExecutionType.OPPORTUNISTIC), launch("echo ready; " + IDLE));
      see("beyond the old size", output(large, "ready"));
    }
    admin("-updateNodeResource", node, "memory-mb=" + capability.getMemorySize() + "Mi,vcores=" + capability.getVirtualCores());
    await("the old size", () -> nodeStatus("Memory-Capacity").equals(capability.getMemorySize() + "MB"));
  }

  static void labels() throws Exception {
    see("attributes", nodeStatus("Node Attributes"));
    admin("-addToClusterNodeLabels", "fast");
    Files.writeString(files.resolve("partition"), "noise\nNODE_PARTITION:fast\n");
    await("the partition", () -> !nodeStatus("Node-Labels").isEmpty());
    see("partition", nodeStatus("Node-Labels"));
    Files.writeString(files.resolve("partition"), "");
    await("the default partition", () -> nodeStatus("Node-Labels").isEmpty());
  }

  static void resize() throws Exception {
    var container = master.start(launch("echo $$; until [ -e <LOG_DIR>/grow ]; do sleep 0.05; done; (head -c 150M /dev/zero; " + IDLE + ") | tail"));
    String pid = output(container, "\n");
    var stale = container;
    container = master.update(container, ContainerUpdateType.INCREASE_RESOURCE, Resource.newInstance(256, 1), null);
    master.nodes.updateContainerResource(container);
    see("grown, in the cgroup", limit(pid, 256));
    see("grown, in the status", master.awaitStatus(container, s -> s.getCapability().getMemorySize() != 64).getCapability().getMemorySize());
    see("an old token", thrown(() -> master.nodes.updateContainerResource(stale)));
    container = master.update(container, ContainerUpdateType.DECREASE_RESOURCE, Resource.newInstance(96, 1), null);
    see("shrunk, in the cgroup", limit(pid, 96));
    see("shrunk, in the status", master.awaitStatus(container, s -> s.getCapability().getMemorySize() != 256).getCapability().getMemorySize());
    Files.createFile(logs(container).resolve("grow"));
    see("over the new limit", master.exit(container));
  }

  static void localize() throws Exception {
    var container = master.start(launch("echo ready; until [ -e late ]; do sleep 0.05; done; cat late; " + IDLE, "first"));
    output(container, "ready\n");
    master.nodes.localize(container.getId(), container.getNodeId(), resources("late", "missing"));
    see("output", output(container, "late"));
    var states = new TreeMap<String, LocalizationState>();
    await("all downloads to end", () -> {
      master.nodes.getLocalizationStatuses(container.getId(), container.getNodeId()).forEach(s -> states.put(s.getResourceKey(), s.getLocalizationState()));
      return states.size() == 3 && !states.containsValue(LocalizationState.PENDING);
    });
    see("statuses", states);
    see("afterwards", master.status(container).getState());
  }

  static void upgrade() throws Exception {
    // Each run says which program it is, that it has the first one's resource, and how many runs came before it.
    String run = " $(cat first) $(cat <LOG_DIR>/runs 2>/dev/null); printf x >> <LOG_DIR>/runs; ";
    var container = master.start(launch("echo old" + run + IDLE, "first"));
    var id = container.getId();
    output(container, "old first\n");
    see("a commit of nothing", thrown(() -> master.nodes.commitLastReInitialization(id)));
    master.whenRunning(() -> master.nodes.reInitializeContainer(id, launch("echo new $(cat late)" + run + IDLE, "late"), false));
    output(container, " x\n");
    master.whenRunning(() -> master.nodes.rollbackLastReInitialization(id));
    output(container, " xx\n");
    master.whenRunning(() -> master.nodes.reInitializeContainer(id, launch("echo broken" + run + "exit 1"), false));
    output(container, " xxxx\n");
    master.whenRunning(() -> master.nodes.reInitializeContainer(id, launch("echo new $(cat late)" + run + IDLE, "late"), false));
    output(container, " xxxxx\n");
    master.whenRunning(() -> master.nodes.commitLastReInitialization(id));
    see("a roll-back after the commit", thrown(() -> master.nodes.rollbackLastReInitialization(id)));
    master.whenRunning(() -> master.nodes.restartContainer(id));
    see("runs", output(container, " xxxxxx\n"));
    master.nodes.stopContainer(id, container.getNodeId());
    see("exit", master.exit(container));
  }

  static void retry() throws Exception {
    var policy = ContainerRetryContext.newInstance(ContainerRetryPolicy.RETRY_ON_SPECIFIC_ERROR_CODES, Set.of(3, 143), 2, 0);
    for (int code : new int[] {3, 4, 143}) {
      var launch = launch("printf x >> kept; cat kept first; echo; exit " + code, "first");
      launch.setContainerRetryContext(policy);
      var container = master.start(launch);
      see("exit " + code, master.exit(container) + " after " + output(container, "\n"));
    }
  }

  static void opportunistic() throws Exception {
    var half = Resource.newInstance(512, 1);
    var all = new ArrayList<Container>();
    for (int i = 0; i < 5; i++) all.add(master.allocate(half, ExecutionType.OPPORTUNISTIC)); // before the queue is seen to be full
    for (int i = 0; i < 5; i++) {
      var container = master.start(all.get(i), launch("echo ready; " + IDLE));
      if (i < 2) output(container, "ready");
      else if (i < 4) await("a place in the queue", master.queued(i - 1));
    }
    see("beyond the queue", master.exit(all.get(4)));
    see("queued", master.status(all.get(2)).getState() + " " + master.status(all.get(2)).getContainerSubState());
    var guaranteed = master.start(master.allocate(half, ExecutionType.GUARANTEED), launch("echo ready; " + IDLE));
    output(guaranteed, "ready");
    see("the newest, for a guaranteed one", master.exit(all.get(1)));
    var promoted = master.update(all.get(3), ContainerUpdateType.PROMOTE_EXECUTION_TYPE, null, ExecutionType.GUARANTEED);
    master.nodes.updateContainerResource(promoted);
    output(promoted, "ready");
    see("the oldest, for a promoted one", master.exit(all.get(0)));
    var demoted = master.update(guaranteed, ContainerUpdateType.DEMOTE_EXECUTION_TYPE, null, ExecutionType.OPPORTUNISTIC);
    master.nodes.updateContainerResource(demoted);
    see("demoted", master.awaitStatus(demoted, s -> s.getExecutionType() == ExecutionType.OPPORTUNISTIC).getState());
    master.nodes.stopContainer(promoted.getId(), promoted.getNodeId());
    see("the queue moves on", output(all.get(2), "ready"));
  }

  static void logLimit() throws Exception {
    see("exit", master.exit(master.start(launch("head -c 2M /dev/zero > <LOG_DIR>/loud; " + IDLE))));
  }

  static void runtime() throws Exception {
    var launch = launch("true");
    launch.setEnvironment(Map.of("YARN_CONTAINER_RUNTIME_TYPE", "docker"));
    see("start", thrown(() -> master.start(launch)));
  }

  static void healthScript() throws Exception {
    var container = master.start(launch("echo ready; " + IDLE));
    output(container, "ready");
    Files.writeString(files.resolve("health"), "ERROR the fan has stopped\n");
    awaitState("UNHEALTHY");
    see("report", nodeStatus("Health-Report"));
    see("its container", master.exit(container));
    Files.writeString(files.resolve("health"), "all is well, no ERROR\n");
    awaitState("RUNNING");
    see("a new container", master.exit(master.start(launch("true"))));
  }

  static void disks() throws Exception {
    String[] dirs = conf.getTrimmedStrings(YarnConfiguration.NM_LOCAL_DIRS);
    takeAway(dirs[1]);
    await("a complaint", () -> nodeStatus("Health-Report").contains(dirs[1]));
    see("with one of two", nodeStatus("Node-State"));
    var container = master.start(launch("echo $LOCAL_DIRS"));
    see("a container is given it", output(container, "\n").contains(dirs[1]));
    takeAway(dirs[0]);
    awaitState("UNHEALTHY");
    for (String dir : dirs) {
      Files.delete(Path.of(dir));
      new File(dir + ".away").renameTo(new File(dir)); // unless Hadoop's node has made it again by now
    }
    await("no complaint", () -> nodeStatus("Health-Report").isEmpty());
    awaitState("RUNNING");
    see("after its return", output(master.start(launch("echo $LOCAL_DIRS")), "\n").contains(dirs[1]));
  }

  static void takeAway(String dir) throws Exception {
    await(dir + " to be replaced by a file", () -> {
      try { // Hadoop's node makes a missing directory again
        if (!Files.exists(Path.of(dir + ".away"))) Files.move(Path.of(dir), Path.of(dir + ".away"));
        Files.deleteIfExists(Path.of(dir));
        return Files.createFile(Path.of(dir)) != null;
      } catch (IOException e) {
        return false;
      }
    });
  }

  static void startSurvivor() throws Exception {
    survivor = master.start(launch("echo ready; until [ -e <LOG_DIR>/end ]; do sleep 0.05; done; exit 7"));
    output(survivor, "ready");
    // The ResourceManager knows what a node runs only from its heartbeats. The one that brings this exit lists the survivor too.
    master.exit(master.start(launch("true")));
  }

  static void whileStopped() throws Exception {
    see("state", nodeStatus("Node-State"));
  }

  static void endSurvivor() throws Exception {
    master.whenRunning(() -> see("before its end", master.status(survivor).getState()));
    Files.createFile(logs(survivor).resolve("end"));
    see("exit", master.exit(survivor));
    survivor = null;
  }

  static void decommission() throws Exception {
    startSurvivor();
    Files.writeString(files.resolve("excluded"), "localhost\n");
    admin("-refreshNodes", "-g", "3600", "-server");
    awaitState("DECOMMISSIONING");
  }

  static void endDecommission() throws Exception {
    endSurvivor();
    see("while its application runs", nodeStatus("Node-State"));
    master.finish();
    awaitState("DECOMMISSIONED");
  }

  static void recommission() throws Exception {
    Files.writeString(files.resolve("excluded"), "");
    admin("-refreshNodes");
  }

  /** An unmanaged ApplicationMaster. */
  static class Master {
    final YarnClient yarn = YarnClient.createYarnClient();
    final AMRMClient<AMRMClient.ContainerRequest> scheduler = AMRMClient.createAMRMClient();
    final NMClient nodes = NMClient.createNMClient();
    final Deque<Container> granted = new ArrayDeque<>();
    final Map<ContainerId, Integer> exits = new HashMap<>();
    final ApplicationId id;
    int requests;

    Master() throws Exception {
      yarn.init(conf);
      yarn.start();
      var context = yarn.createApplication().getApplicationSubmissionContext();
      context.setUnmanagedAM(true);
      context.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
      id = yarn.submitApplication(context);
      await("the attempt", () -> yarn.getApplicationAttempts(id).stream()
          .anyMatch(attempt -> attempt.getYarnApplicationAttemptState() == YarnApplicationAttemptState.LAUNCHED));
      var token = yarn.getAMRMToken(id);
      token.setService(ClientRMProxy.getAMRMTokenService(conf));
      submitter.addToken(token);
      var tokens = new NMTokenCache();
      scheduler.setNMTokenCache(tokens);
      nodes.setNMTokenCache(tokens);
      nodes.cleanupRunningContainersOnStop(false);
      for (var service : List.of(scheduler, nodes)) {
        service.init(conf);
        service.start();
      }
      scheduler.registerApplicationMaster("localhost", -1, "");
    }

    void finish() throws Exception {
      scheduler.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", "");
      await("an empty node", () -> report() == null || report().getNumContainers() == 0 && queued(0).call());
      master = null;
    }

    NodeReport report() throws Exception {
      return yarn.getNodeReports(NodeState.RUNNING).stream().findFirst().orElse(null);
    }

    /** Only the ResourceManager's REST API shows the queue that a node has reported. */
    Callable<Boolean> queued(int count) {
      return () -> new ObjectMapper().readTree(new java.net.URL("http://" + conf.get(YarnConfiguration.RM_WEBAPP_ADDRESS) + "/ws/v1/cluster/nodes/" + node))
          .at("/node/numQueuedContainers").asInt(-1) == count;
    }

    boolean heartbeat() throws Exception {
      var response = scheduler.allocate(0);
      granted.addAll(response.getAllocatedContainers());
      response.getUpdatedContainers().forEach(update -> granted.add(update.getContainer()));
      response.getCompletedContainersStatuses().forEach(status -> exits.put(status.getContainerId(), status.getExitStatus()));
      if (!response.getUpdateErrors().isEmpty()) throw new YarnException(response.getUpdateErrors().toString());
      return !granted.isEmpty();
    }

    Container allocate(Resource size, ExecutionType type) throws Exception {
      var request = AMRMClient.ContainerRequest.newBuilder().capability(size).priority(Priority.newInstance(++requests))
          .executionTypeRequest(ExecutionTypeRequest.newInstance(type, true)).build();
      scheduler.addContainerRequest(request);
      await("a container", this::heartbeat);
      scheduler.removeContainerRequest(request);
      heartbeat();
      return granted.remove();
    }

    Container update(Container container, ContainerUpdateType type, Resource size, ExecutionType execution) throws Exception {
      scheduler.requestContainerUpdate(container, UpdateContainerRequest.newInstance(container.getVersion(), container.getId(), type, size, execution));
      await("the update", this::heartbeat);
      return granted.remove();
    }

    Container start(ContainerLaunchContext launch) throws Exception {
      return start(allocate(Resource.newInstance(64, 1), ExecutionType.GUARANTEED), launch);
    }

    Container start(Container container, ContainerLaunchContext launch) throws Exception {
      nodes.startContainer(container, launch);
      return container;
    }

    ContainerStatus status(Container container) throws Exception {
      return nodes.getContainerStatus(container.getId(), container.getNodeId());
    }

    ContainerStatus awaitStatus(Container container, java.util.function.Predicate<ContainerStatus> wanted) throws Exception {
      await("a status", () -> wanted.test(status(container)));
      return status(container);
    }

    int exit(Container container) throws Exception {
      await(container.getId() + " to end", () -> {
        heartbeat();
        return exits.containsKey(container.getId());
      });
      return exits.get(container.getId());
    }

    /** A command can be seen to run a moment before its node says so. */
    void whenRunning(Action call) throws Exception {
      await("the node to take the call", () -> thrown(call).equals("nothing"));
    }
  }

  interface Action {
    void run() throws Exception;
  }

  static String thrown(Action call) throws Exception {
    try {
      call.run();
      return "nothing";
    } catch (YarnException e) {
      return e.getClass().getSimpleName();
    }
  }

  static void see(String what, Object value) {
    seen.put(what, value.toString());
  }

  /** The deadline only keeps a broken check from hanging. */
  static void await(String what, Callable<Boolean> condition) throws Exception {
    for (long deadline = System.nanoTime() + 60_000_000_000L; !condition.call(); Thread.sleep(50)) {
      if (System.nanoTime() > deadline) throw new IllegalStateException("gave up waiting for " + what);
    }
  }

  static void awaitState(String state) throws Exception {
    await("the node to be " + state, () -> nodeStatus("Node-State").equals(state));
  }

  /** Returns one field of "yarn node -status". */
  static String nodeStatus(String field) throws Exception {
    var printed = new ByteArrayOutputStream();
    var cli = new NodeCLI();
    cli.setSysOutPrintStream(new PrintStream(printed));
    ToolRunner.run(conf, cli, new String[] {"-status", node});
    cli.stop();
    return printed.toString(UTF_8).lines().map(String::trim).filter(line -> line.startsWith(field + " :"))
        .map(line -> line.substring(field.length() + 2).trim()).findFirst().orElse("absent");
  }

  static void admin(String... args) throws Exception {
    if (ToolRunner.run(conf, new RMAdminCLI(), args) != 0) throw new IllegalStateException("rmadmin failed: " + List.of(args));
  }

  static ContainerLaunchContext launch(String code, String... names) throws Exception {
    String command = "exec >> <LOG_DIR>/stdout 2>> <LOG_DIR>/stderr; " + code.replace("$", "\\$"); // it passes through bash twice
    return ContainerLaunchContext.newInstance(resources(names), new HashMap<>(), List.of(command), null, null, null);
  }

  /** Each file holds its own name, but for the one that is missing. */
  static Map<String, LocalResource> resources(String... names) throws Exception {
    var resources = new HashMap<String, LocalResource>();
    for (String name : names) {
      var file = files.resolve(name);
      if (!name.equals("missing") && !Files.exists(file)) Files.writeString(file, name + " ");
      resources.put(name, LocalResource.newInstance(URL.fromURI(file.toUri()), LocalResourceType.FILE, LocalResourceVisibility.PUBLIC, -1, file.toFile().lastModified()));
    }
    return resources;
  }

  static Path logs(Container container) {
    return Path.of(conf.get(YarnConfiguration.NM_LOG_DIRS), container.getId().getApplicationAttemptId().getApplicationId().toString(), container.getId().toString());
  }

  static String output(Container container, String awaited) throws Exception {
    var stdout = logs(container).resolve("stdout");
    await(container.getId() + " to print " + awaited, () -> Files.exists(stdout) && Files.readString(stdout).contains(awaited));
    return Files.readString(stdout).lines().map(String::trim).reduce((a, b) -> a + " / " + b).orElse("");
  }

  /** Returns a process's memory limit once that is the expected one, or "none" if it has no cgroup of its container's. */
  static String limit(String pid, long megabytes) throws Exception {
    for (String line : Files.readAllLines(Path.of("/proc", pid, "cgroup"))) {
      String[] fields = line.split(":", 3);
      var file = fields[1].isEmpty() ? Path.of("/sys/fs/cgroup", fields[2], "memory.max") : Path.of("/sys/fs/cgroup", fields[1], fields[2], "memory.limit_in_bytes");
      if (fields[2].contains("container_") && Files.exists(file)) {
        await("the limit of " + megabytes, () -> Files.readString(file).trim().equals(Long.toString(megabytes << 20)));
        return Long.toString(megabytes);
      }
    }
    return "none";
  }
}

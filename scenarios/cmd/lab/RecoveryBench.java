import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.PrivilegedExceptionAction;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetContainerStatusesRequest;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.client.api.*;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.NMNotYetReadyException;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.util.ConverterUtils;

/**
 * Holds sleeping containers on the one registered node, as an unmanaged ApplicationMaster, and asks after them.
 *
 * <p>It prints "running" whenever the node has said so of them all. Each line of input means that the node is down:
 * it prints "down" once a call has failed, and asks until one succeeds. At the end of input it lets the containers
 * exit. Each sleeps on a connection to this process, so none can outlive it.
 */
public class RecoveryBench {
  static final YarnConfiguration conf = new YarnConfiguration();
  static final long PATIENCE_MS = 120_000;
  static AMRMClient<AMRMClient.ContainerRequest> scheduler;

  public static void main(String[] args) {
    try {
      run(Integer.parseInt(args[0]));
      System.exit(0);
    } catch (Exception e) { // Hadoop's threads would keep the JVM alive
      e.printStackTrace();
      System.exit(1);
    }
  }

  static void run(int n) throws Exception {
    register();
    List<Container> containers = allocate(n);
    List<Socket> sleepers = start(containers);
    var node = withoutRetries(containers.get(0));
    var request = GetContainerStatusesRequest.newInstance(containers.stream().map(Container::getId).toList());
    awaitRunning(node, request);
    var in = new BufferedReader(new InputStreamReader(System.in));
    while (in.readLine() != null) {
      if (answers(node, request)) throw new IllegalStateException("the node answers, though it was killed");
      System.out.println("down");
      awaitRunning(node, request);
    }
    for (Socket sleeper : sleepers) sleeper.close();
    awaitSuccess(n);
    scheduler.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", "");
  }

  static void register() throws Exception {
    YarnClient yarn = started(YarnClient.createYarnClient());
    ApplicationSubmissionContext app = yarn.createApplication().getApplicationSubmissionContext();
    app.setApplicationName("RecoveryBench");
    app.setUnmanagedAM(true);
    app.setAMContainerSpec(ContainerLaunchContext.newInstance(null, null, null, null, null, null));
    ApplicationId id = yarn.submitApplication(app);
    await("the application's token", 50, () -> yarn.getAMRMToken(id) != null);
    UserGroupInformation.getCurrentUser().addToken(yarn.getAMRMToken(id));
    scheduler = started(AMRMClient.createAMRMClient());
    scheduler.registerApplicationMaster("localhost", 0, "");
  }

  static <S extends org.apache.hadoop.service.Service> S started(S service) {
    service.init(conf);
    service.start();
    return service;
  }

  static List<Container> allocate(int n) throws Exception {
    for (int i = 0; i < n; i++) {
      scheduler.addContainerRequest(new AMRMClient.ContainerRequest(Resource.newInstance(16, 1), null, null, Priority.newInstance(1)));
    }
    List<Container> granted = new ArrayList<>();
    await(n + " containers", 50, () -> granted.addAll(scheduler.allocate(0).getAllocatedContainers()) && granted.size() >= n);
    return granted;
  }

  static List<Socket> start(List<Container> containers) throws Exception {
    NMClient node = started(NMClient.createNMClient());
    List<Socket> sleepers = new ArrayList<>();
    try (var beacon = new ServerSocket(0, 4096, InetAddress.getLoopbackAddress())) {
      beacon.setSoTimeout((int) PATIENCE_MS);
      var command = List.of("exec cat < /dev/tcp/127.0.0.1/" + beacon.getLocalPort());
      for (Container container : containers) {
        // Only the last has a resource, so that its worker is still there to be weighed.
        Map<String, LocalResource> resources = sleepers.size() == containers.size() - 1 ? Map.of("data", smallFile()) : Map.of();
        node.startContainer(container, ContainerLaunchContext.newInstance(resources, Map.of(), command, null, null, null));
        sleepers.add(beacon.accept());
      }
    }
    return sleepers;
  }

  static LocalResource smallFile() {
    var file = new File(System.getenv("HADOOP_CONF_DIR"), "log4j.properties");
    return LocalResource.newInstance(URL.fromURI(file.toURI()), LocalResourceType.FILE,
        LocalResourceVisibility.APPLICATION, file.length(), file.lastModified());
  }

  /** Hadoop's client beneath its two retry policies, whose pauses of 1 and 10 seconds would be all that is measured. */
  static ContainerManagementProtocol withoutRetries(Container container) throws Exception {
    var eager = new Configuration(conf);
    eager.setInt("ipc.client.connect.max.retries", 0);
    eager.setInt("ipc.client.connect.max.retries.on.sasl", 0);
    String id = container.getNodeId().toString();
    var address = NetUtils.createSocketAddr(id);
    var attempt = UserGroupInformation.createRemoteUser(container.getId().getApplicationAttemptId().toString());
    attempt.addToken(ConverterUtils.convertFromYarn(NMTokenCache.getNMToken(id), address));
    return attempt.doAs((PrivilegedExceptionAction<ContainerManagementProtocol>)
        () -> (ContainerManagementProtocol) YarnRPC.create(eager).getProxy(ContainerManagementProtocol.class, address, eager));
  }

  static void awaitRunning(ContainerManagementProtocol node, GetContainerStatusesRequest request) throws Exception {
    await("the node to answer", 2, () -> answers(node, request));
    System.out.println("running");
  }

  /** Any answer but RUNNING for every container is fatal. */
  static boolean answers(ContainerManagementProtocol node, GetContainerStatusesRequest request) throws Exception {
    try {
      var response = node.getContainerStatuses(request);
      long running = response.getContainerStatuses().stream().filter(status -> status.getState() == ContainerState.RUNNING).count();
      if (running != request.getContainerIds().size()) throw new IllegalStateException("only " + running + " are RUNNING: " + response);
      return true;
    } catch (IOException | NMNotYetReadyException unavailable) {
      return false;
    }
  }

  static void awaitSuccess(int n) throws Exception {
    Set<ContainerId> ended = new HashSet<>();
    await("the containers to complete", 50, () -> {
      for (ContainerStatus status : scheduler.allocate(0).getCompletedContainersStatuses()) {
        if (status.getExitStatus() != 0) throw new IllegalStateException(status.toString());
        ended.add(status.getContainerId());
      }
      return ended.size() == n;
    });
  }

  static void await(String what, long intervalMs, java.util.concurrent.Callable<Boolean> condition) throws Exception {
    for (long end = System.currentTimeMillis() + PATIENCE_MS; !condition.call(); Thread.sleep(intervalMs)) {
      if (System.currentTimeMillis() > end) throw new IllegalStateException("gave up waiting for " + what);
    }
  }
}

package bobbin;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.api.AuxiliaryLocalPathHandler;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.DeletionService;
import org.apache.hadoop.yarn.server.nodemanager.LocalDirsHandlerService;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.AuxServices;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.AuxServicesEvent;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.AuxServicesEventType;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;

/** The services, under the loader of the worker's own Hadoop, so that class paths mean what they do there. */
final class Services {
  private final AuxServices loaded;

  Services(Configuration conf) throws Exception {
    LocalDirsHandlerService dirs = new LocalDirsHandlerService();
    dirs.init(conf);
    dirs.start();
    DeletionService deletions = new DeletionService(null);
    deletions.init(conf);
    deletions.start();

    Map<String, Object> node = new HashMap<>();
    node.put("getLocalDirsHandler", dirs);
    Constructor<AuxServices> constructor = AuxServices.class.getDeclaredConstructor(AuxiliaryLocalPathHandler.class, Context.class, DeletionService.class);
    constructor.setAccessible(true);
    loaded = constructor.newInstance(new LocalPaths(dirs), answering(Context.class, node), deletions);
    loaded.init(conf);
    loaded.start();
  }

  /** Stands in for one of Hadoop's large interfaces, of which the loader calls only a few getters. */
  private static <T> T answering(Class<T> type, Map<String, Object> answers) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> {
      if (!answers.containsKey(method.getName())) {
        throw new UnsupportedOperationException("Bobbin's host has no " + method);
      }
      return answers.get(method.getName());
    }));
  }

  Map<String, byte[]> metadata() {
    Map<String, byte[]> all = new HashMap<>();
    loaded.getMetaData().forEach((name, buffer) -> all.put(name, Link.bytes(buffer)));
    return all;
  }

  void beginContainer(JsonNode message) {
    tell(AuxServicesEventType.CONTAINER_INIT, message);
  }

  void endContainer(JsonNode message) {
    tell(AuxServicesEventType.CONTAINER_STOP, message);
  }

  private void tell(AuxServicesEventType type, JsonNode message) {
    JsonNode spec = message.get("container");
    String user = message.get("user").asText();
    ContainerType role = spec.get("master").asBoolean() ? ContainerType.APPLICATION_MASTER : ContainerType.TASK;
    Map<String, Object> container = new HashMap<>();
    container.put("getUser", user);
    container.put("getContainerId", ContainerId.fromString(spec.get("id").asText()));
    container.put("getResource", Resource.newInstance(spec.get("memory").asLong(), spec.get("vcores").asInt()));
    container.put("getContainerTokenIdentifier", new ContainerTokenIdentifier() {
      @Override
      public ContainerType getContainerType() {
        return role;
      }
    });
    loaded.handle(new AuxServicesEvent(type, user, Host.app(message), null, null, answering(Container.class, container)));
  }

  void join(JsonNode message) throws IOException {
    for (Iterator<String> names = message.get("data").fieldNames(); names.hasNext(); ) {
      String name = names.next();
      ByteBuffer data = ByteBuffer.wrap(message.get("data").get(name).binaryValue());
      loaded.handle(new AuxServicesEvent(AuxServicesEventType.APPLICATION_INIT, message.get("user").asText(), Host.app(message), name, data));
    }
  }

  void finish(JsonNode message) {
    loaded.handle(new AuxServicesEvent(AuxServicesEventType.APPLICATION_STOP, Host.app(message)));
  }

  void stop() {
    loaded.stop();
  }
}

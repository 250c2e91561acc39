package bobbin;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.ipc.HadoopYarnProtoRPC;
import org.apache.hadoop.yarn.server.api.CollectorNodemanagerProtocol;
import org.apache.hadoop.yarn.server.api.protocolrecords.GetTimelineCollectorContextRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.GetTimelineCollectorContextResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.ReportNewCollectorInfoRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.ReportNewCollectorInfoResponse;
import org.apache.hadoop.yarn.server.api.records.AppCollectorData;

/**
 * Answers the timeline collector's calls to its node inside this process, as yarn.ipc.rpc.class.
 * So there is no port by which a tenant could redirect another's entities.
 */
public final class CollectorProtocol extends HadoopYarnProtoRPC implements CollectorNodemanagerProtocol {
  private static final Map<ApplicationId, JsonNode> MASTERS = new ConcurrentHashMap<>();
  private static volatile Link node;

  static void reportTo(Link link) {
    node = link;
  }

  static void begin(JsonNode message) {
    if (message.get("container").get("master").asBoolean()) {
      MASTERS.put(Host.app(message), message);
    }
  }

  static void finish(JsonNode message) {
    MASTERS.remove(Host.app(message));
  }

  @Override
  @SuppressWarnings("rawtypes")
  public Object getProxy(Class protocol, InetSocketAddress address, Configuration conf) {
    return protocol == CollectorNodemanagerProtocol.class ? this : super.getProxy(protocol, address, conf);
  }

  @Override
  public GetTimelineCollectorContextResponse getTimelineCollectorContext(GetTimelineCollectorContextRequest request) throws YarnException {
    JsonNode master = MASTERS.get(request.getApplicationId());
    if (master == null) {
      throw new YarnException(request.getApplicationId() + " has no master on this node");
    }
    JsonNode flow = master.get("container").path("flow");
    return GetTimelineCollectorContextResponse.newInstance(
        master.get("user").asText(), flow.path("Name").asText(), flow.path("Version").asText(), flow.path("Run").asLong());
  }

  @Override
  public ReportNewCollectorInfoResponse reportNewCollectorInfo(ReportNewCollectorInfoRequest request) {
    for (AppCollectorData data : request.getAppCollectorsList()) {
      if (MASTERS.containsKey(data.getApplicationId())) { // a collector lingers, and may renew its token then
        Map<String, Object> collector = new HashMap<>();
        collector.put("app", data.getApplicationId().toString());
        collector.put("address", data.getCollectorAddr());
        collector.put("token", data.getCollectorToken() == null ? null : fields(data.getCollectorToken()));
        node.send("collector", collector);
      }
    }
    return ReportNewCollectorInfoResponse.newInstance();
  }

  private static Map<String, Object> fields(Token token) {
    Map<String, Object> fields = new HashMap<>();
    fields.put("identifier", Link.bytes(token.getIdentifier()));
    fields.put("password", Link.bytes(token.getPassword()));
    fields.put("kind", token.getKind());
    fields.put("service", token.getService());
    return fields;
  }
}

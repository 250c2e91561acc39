package bobbin;

import com.fasterxml.jackson.databind.JsonNode;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Runs auxiliary services for a node, and passes on what that tells of its containers. */
public final class Host {
  private final Services services;
  private final Publisher publisher;

  private Host(Configuration conf, JsonNode start) throws Exception {
    SecurityUtil.login(conf, YarnConfiguration.NM_KEYTAB, YarnConfiguration.NM_PRINCIPAL);
    DefaultMetricsSystem.initialize("NodeManager");
    services = new Services(conf);
    publisher = new Publisher(conf, start);
  }

  public static void main(String[] args) {
    Link node = new Link();
    CollectorProtocol.reportTo(node);
    try {
      Host host = new Host(new YarnConfiguration(), node.receive());
      node.send("metadata", host.services.metadata());
      for (JsonNode message; (message = node.receive()) != null; node.send("done", true)) {
        host.take(message);
      }
      host.publisher.stop();
      host.services.stop();
    } catch (Throwable failure) {
      failure.printStackTrace();
      node.send("failure", describe(failure));
      Runtime.getRuntime().halt(1);
    }
    System.exit(0);
  }

  private static String describe(Throwable failure) {
    Throwable cause = failure;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    return cause.toString();
  }

  private void take(JsonNode message) throws Exception {
    switch (message.get("kind").asText()) {
      case "news":
        publisher.takeNews(message);
        return;
      case "begun":
        CollectorProtocol.begin(message);
        services.beginContainer(message);
        break;
      case "ended":
        services.endContainer(message);
        break;
      case "joined":
        services.join(message);
        return;
      case "finished":
        services.finish(message);
        CollectorProtocol.finish(message);
        publisher.finish(message);
        return;
      default: // only the timeline service hears of the rest
    }
    publisher.publish(message);
  }

  static ApplicationId app(JsonNode message) {
    return ApplicationId.fromString(message.get("app").asText());
  }
}

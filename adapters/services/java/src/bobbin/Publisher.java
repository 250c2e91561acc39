package bobbin;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** Sends containers' events and use to their applications' collectors, on whichever nodes those are. */
final class Publisher {
  private static final long LAST_MILLIS = 1000;

  private final Configuration conf;
  private final boolean enabled;
  private final Entities entities;
  private final Map<ApplicationId, Outbox> outboxes = new HashMap<>();

  Publisher(Configuration conf, JsonNode start) {
    this.conf = conf;
    enabled = start.get("publish").asBoolean();
    entities = new Entities(start);
  }

  private Outbox outbox(ApplicationId app) {
    return outboxes.computeIfAbsent(app, id -> new Outbox(conf, id));
  }

  void publish(JsonNode notice) {
    if (!enabled) {
      return;
    }
    Outbox outbox = outbox(Host.app(notice));
    if (!notice.path("replayed").asBoolean()) {
      outbox.add(entities.of(notice));
    }
  }

  /** Takes what is true now, which makes any earlier news needless. */
  void takeNews(JsonNode news) {
    outboxes.forEach((app, outbox) -> outbox.setAddress(news.path("collectors").path(app.toString()).asText()));
    for (JsonNode use : news.path("uses")) {
      Outbox outbox = outboxes.get(ContainerId.fromString(use.get("container").asText()).getApplicationAttemptId().getApplicationId());
      if (outbox != null) {
        outbox.addIfIdle(Entities.ofUse(use));
      }
    }
  }

  /** Gives what waits a moment to go out. */
  void stop() throws InterruptedException {
    outboxes.values().forEach(Outbox::close);
    long deadline = System.currentTimeMillis() + LAST_MILLIS;
    for (Outbox outbox : outboxes.values()) {
      outbox.awaitEnd(Math.max(deadline - System.currentTimeMillis(), 1));
    }
  }

  void finish(JsonNode notice) {
    Outbox outbox = outboxes.remove(Host.app(notice));
    if (outbox != null) {
      outbox.setAddress(notice.path("collector").asText());
      outbox.close();
    }
  }
}

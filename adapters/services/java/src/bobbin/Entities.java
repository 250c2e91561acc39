package bobbin;

import com.fasterxml.jackson.databind.JsonNode;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.timelineservice.ContainerEntity;
import org.apache.hadoop.yarn.api.records.timelineservice.TimelineEntity;
import org.apache.hadoop.yarn.api.records.timelineservice.TimelineEvent;
import org.apache.hadoop.yarn.api.records.timelineservice.TimelineMetric;
import org.apache.hadoop.yarn.api.records.timelineservice.TimelineMetricOperation;

/** Words the node's notices as the entities that readers of the timeline service expect. */
final class Entities {
  private final JsonNode node;

  Entities(JsonNode node) {
    this.node = node;
  }

  TimelineEntity of(JsonNode notice) {
    JsonNode container = notice.get("container");
    long time = notice.get("time").asLong();
    TimelineEntity entity = about(container.get("id").asText());
    TimelineEvent event = new TimelineEvent();
    event.setTimestamp(time);
    switch (notice.get("kind").asText()) {
      case "begun":
        event.setId("YARN_CONTAINER_CREATED");
        entity.setCreatedTime(time);
        addAllocation(entity, container);
        break;
      case "localizing":
        event.setId("YARN_NM_CONTAINER_LOCALIZATION_STARTED");
        break;
      case "localized":
        event.setId("YARN_NM_CONTAINER_LOCALIZATION_FINISHED");
        break;
      case "killed":
        event.setId("YARN_CONTAINER_KILLED");
        addOutcome(entity, container);
        break;
      case "ended":
        event.setId("YARN_CONTAINER_FINISHED");
        addOutcome(entity, container);
        entity.addInfo("YARN_CONTAINER_STATE", "COMPLETE");
        entity.addInfo("YARN_CONTAINER_FINISHED_TIME", time);
        break;
      default:
        throw new IllegalArgumentException("no event for " + notice.get("kind"));
    }
    entity.addEvent(event);
    return entity;
  }

  private void addAllocation(TimelineEntity entity, JsonNode container) {
    String host = node.get("host").asText();
    entity.addInfo("YARN_CONTAINER_ALLOCATED_MEMORY", container.get("memory").asLong());
    entity.addInfo("YARN_CONTAINER_ALLOCATED_VCORE", container.get("vcores").asInt());
    entity.addInfo("YARN_CONTAINER_ALLOCATED_PRIORITY", container.get("priority").asText());
    entity.addInfo("YARN_CONTAINER_ALLOCATED_HOST", host);
    entity.addInfo("YARN_CONTAINER_ALLOCATED_PORT", node.get("port").asInt());
    entity.addInfo("YARN_CONTAINER_ALLOCATED_HOST_HTTP_ADDRESS", host + ":" + node.get("webPort").asInt());
  }

  private static void addOutcome(TimelineEntity entity, JsonNode container) {
    entity.addInfo("YARN_CONTAINER_DIAGNOSTICS_INFO", container.get("diagnostics").asText());
    entity.addInfo("YARN_CONTAINER_EXIT_STATUS", container.get("exit").asInt());
  }

  static TimelineEntity ofUse(JsonNode use) {
    TimelineEntity entity = about(use.get("container").asText());
    addMetric(entity, "MEMORY", use.get("time").asLong(), use.get("bytes").asLong());
    if (use.has("percent")) {
      addMetric(entity, "CPU", use.get("time").asLong(), use.get("percent").asLong());
    }
    return entity;
  }

  private static void addMetric(TimelineEntity entity, String id, long time, long value) {
    TimelineMetric metric = new TimelineMetric();
    metric.setId(id);
    metric.setRealtimeAggregationOp(TimelineMetricOperation.SUM);
    metric.addValue(time, value);
    entity.addMetric(metric);
  }

  private static TimelineEntity about(String container) {
    ContainerId id = ContainerId.fromString(container);
    ContainerEntity entity = new ContainerEntity();
    entity.setId(container);
    entity.setIdPrefix(Long.MAX_VALUE - id.getContainerId()); // so that the latest is listed first
    entity.setParent("YARN_APPLICATION_ATTEMPT", id.getApplicationAttemptId().toString());
    return entity;
  }
}

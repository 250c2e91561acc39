package bobbin;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.CollectorInfo;
import org.apache.hadoop.yarn.api.records.timelineservice.TimelineEntity;
import org.apache.hadoop.yarn.client.api.TimelineV2Client;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What waits for one application's collector. One that is slow or gone holds up no other, and costs bounded memory. */
final class Outbox {
  private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);
  private static final int MOST = 10_000;
  private static final int MOST_UNCONFIRMED = 20;
  private static final long PAUSE_MILLIS = 5000;

  private final ApplicationId app;
  private final TimelineV2Client client;
  private final Thread sender;
  private final List<TimelineEntity> events = new ArrayList<>();
  private final List<TimelineEntity> uses = new ArrayList<>();
  private boolean addressed;
  private boolean closed;
  private int unconfirmed;

  Outbox(Configuration conf, ApplicationId app) {
    this.app = app;
    client = TimelineV2Client.createTimelineClient(app);
    sender = new Thread(() -> run(conf), "bobbin-publisher-" + app);
    sender.setDaemon(true);
    sender.start();
  }

  synchronized void setAddress(String address) {
    if (!address.isEmpty()) {
      client.setTimelineCollectorInfo(CollectorInfo.newInstance(address));
      addressed = true;
      notifyAll();
    }
  }

  synchronized void add(TimelineEntity event) {
    if (events.size() < MOST) {
      events.add(event);
      notifyAll();
    } else {
      LOG.warn("An event of {} is lost, since {} wait for its collector", event.getId(), MOST);
    }
  }

  /** Drops a measurement while the collector is behind, since the next will do as well. */
  synchronized void addIfIdle(TimelineEntity use) {
    if (addressed && events.isEmpty() && uses.size() < MOST) {
      uses.add(use);
      notifyAll();
    }
  }

  /** Gives what is left one more attempt. */
  synchronized void close() {
    closed = true;
    notifyAll();
  }

  void awaitEnd(long millis) throws InterruptedException {
    sender.join(millis);
  }

  private void run(Configuration conf) {
    try {
      client.init(conf);
      client.start();
      while (awaitWork()) {
        send();
      }
    } catch (InterruptedException | RuntimeException failure) {
      LOG.warn("Nothing more of {} is published", app, failure);
    } finally {
      client.stop();
    }
  }

  private synchronized boolean awaitWork() throws InterruptedException {
    while (!closed && !hasWork()) {
      wait();
    }
    return hasWork();
  }

  private boolean hasWork() {
    return addressed && events.size() + uses.size() > 0;
  }

  private synchronized TimelineEntity[] drain(List<TimelineEntity> from) {
    TimelineEntity[] all = from.toArray(new TimelineEntity[0]);
    from.clear();
    return all;
  }

  private void send() throws InterruptedException {
    TimelineEntity[] measured = drain(uses);
    TimelineEntity[] happened = drain(events);
    try {
      if (happened.length > 0) {
        client.putEntities(happened);
      }
      if (measured.length > 0 && ++unconfirmed < MOST_UNCONFIRMED) {
        client.putEntitiesAsync(measured); // which spares the collector a flush
      } else if (measured.length > 0) {
        client.putEntities(measured); // since the client's own queue has no bound
        unconfirmed = 0;
      }
    } catch (IOException | YarnException failure) {
      LOG.warn("Cannot publish {} events of {}: {}", happened.length, app, failure.toString());
      putBack(happened);
      Thread.sleep(PAUSE_MILLIS);
    }
  }

  private synchronized void putBack(TimelineEntity[] unsent) {
    if (!closed) {
      events.addAll(0, Arrays.asList(unsent));
    }
  }
}

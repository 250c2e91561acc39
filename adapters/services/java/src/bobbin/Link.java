package bobbin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The socket to the node, with a line of JSON for each message. It is standard input, to which nothing else writes. */
final class Link {
  /** How long the services may take to stop once the node has gone. */
  private static final long GRACE_MILLIS = 2500;

  private final ObjectMapper json = new ObjectMapper();
  private final OutputStream out = new FileOutputStream(FileDescriptor.in);
  private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>();

  Link() {
    Thread reader = new Thread(this::read, "bobbin-link"); // so that the node's end is seen while a service hangs
    reader.setDaemon(true);
    reader.start();
  }

  private void read() {
    try {
      BufferedReader in = new BufferedReader(new InputStreamReader(new FileInputStream(FileDescriptor.in), StandardCharsets.UTF_8));
      in.lines().map(Optional::of).forEach(lines::add);
      lines.add(Optional.empty());
      Thread.sleep(GRACE_MILLIS);
    } catch (InterruptedException | RuntimeException gone) {
      // The node has cut the connection.
    }
    Runtime.getRuntime().halt(1);
  }

  /** Returns null once the node has gone. */
  JsonNode receive() throws IOException, InterruptedException {
    Optional<String> line = lines.take();
    return line.isPresent() ? json.readTree(line.get()) : null;
  }

  synchronized void send(String kind, Object body) {
    try {
      out.write((json.writeValueAsString(Collections.singletonMap(kind, body)) + "\n").getBytes(StandardCharsets.UTF_8));
    } catch (IOException gone) {
      // The reader sees that too.
    }
  }

  static byte[] bytes(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return bytes;
  }
}

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.spark.network.TransportContext;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.shuffle.*;
import org.apache.spark.network.shuffle.protocol.*;
import org.apache.spark.network.util.*;

/**
 * Spark's own shuffle server and client, for the application and the executor's directory that its arguments name.
 * It answers each line of its input with a list of numbers:
 *
 * <ul>
 *   <li>"serve": the port of an ExternalBlockHandler that knows the executor.
 *   <li>"describe": nothing, once the file "registration" has the frame that registers the executor.
 *   <li>"write SHUFFLE MAPS REDUCERS BYTES": nothing, once the maps' outputs are there.
 *   <li>"fetch PORT MILLIS SHUFFLE MAPS REDUCERS BYTES": how many blocks have come, and in how many seconds, while fetchers
 *       went through the reducers for so long.
 * </ul>
 */
public class SparkBench {
  static final String HOST = "127.0.0.1", EXECUTOR = "1";
  static final int FETCHERS = 5, SUBDIRS = 64;
  /** A reducer asks for a fifth of spark.reducer.maxSizeInFlight at a time. */
  static final int REQUEST_BYTES = (48 << 20) / 5;
  static final TransportConf conf = new TransportConf("shuffle", new MapConfigProvider(Map.of("spark.shuffle.io.maxRetries", "0")));
  static final List<ExternalBlockStoreClient> clients = new ArrayList<>();
  static String app;
  static ExecutorShuffleInfo executor;

  record Shuffle(int id, int maps, int reducers, int bytes) {
    Shuffle(Scanner words) {
      this(words.nextInt(), words.nextInt(), words.nextInt(), words.nextInt());
    }

    String block(int map, int reducer) {
      return "shuffle_" + id + "_" + map + "_" + reducer;
    }
  }

  public static void main(String[] args) throws Exception {
    Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> { // the fetchers would keep the JVM alive
      failure.printStackTrace();
      System.exit(1);
    });
    Configurator.setRootLevel(Level.OFF);
    app = args[0];
    executor = new ExecutorShuffleInfo(new String[] {args[1]}, SUBDIRS, "org.apache.spark.shuffle.sort.SortShuffleManager");
    for (var requests = new Scanner(System.in); requests.hasNext(); ) System.out.println(answer(requests));
    System.exit(0);
  }

  static List<Number> answer(Scanner request) throws Exception {
    String verb = request.next();
    return switch (verb) {
      case "serve" -> List.of(serve());
      case "describe" -> describe();
      case "write" -> write(new Shuffle(request));
      case "fetch" -> fetch(request.nextInt(), request.nextInt(), new Shuffle(request));
      default -> throw new IllegalArgumentException(verb);
    };
  }

  static int serve() throws IOException {
    var handler = new ExternalBlockHandler(conf, null);
    handler.getBlockResolver().registerExecutor(app, EXECUTOR, executor);
    return new TransportContext(conf, handler, true).createServer(HOST, 0, List.of()).getPort();
  }

  static List<Number> describe() throws IOException {
    ByteBuffer message = new RegisterExecutor(app, EXECUTOR, executor).toByteBuffer();
    int length = 8 + 1 + 8 + 4 + message.remaining();
    var frame = ByteBuffer.allocate(length).putLong(length).put((byte) 3).putLong(1).putInt(message.remaining()).put(message);
    Files.write(Path.of(executor.localDirs[0], "registration"), frame.array());
    return List.of();
  }

  /** Each block begins with the hash of its name. */
  static List<Number> write(Shuffle shuffle) throws IOException {
    var data = ByteBuffer.allocate(shuffle.reducers * shuffle.bytes);
    new Random(shuffle.id).nextBytes(data.array());
    var index = ByteBuffer.allocate(8 * shuffle.reducers + 8);
    for (long reducer = 0; reducer <= shuffle.reducers; reducer++) index.putLong(reducer * shuffle.bytes);
    for (int map = 0; map < shuffle.maps; map++) {
      for (int reducer = 0; reducer < shuffle.reducers; reducer++) data.putInt(reducer * shuffle.bytes, shuffle.block(map, reducer).hashCode());
      writeAsTenant(shuffle.block(map, 0) + ".data", data.array());
      writeAsTenant(shuffle.block(map, 0) + ".index", index.array());
    }
    return List.of();
  }

  static void writeAsTenant(String name, byte[] content) throws IOException {
    Path file = Path.of(ExecutorDiskUtils.getFilePath(executor.localDirs, SUBDIRS, name));
    Object tenant = Files.getAttribute(Path.of(executor.localDirs[0]), "unix:uid");
    Files.setAttribute(Files.createDirectories(file.getParent()), "unix:uid", tenant);
    Files.setAttribute(Files.write(file, content), "unix:uid", tenant);
  }

  static List<Number> fetch(int port, int millis, Shuffle shuffle) throws Exception {
    while (clients.size() < FETCHERS) {
      clients.add(new ExternalBlockStoreClient(conf, null, false, 5000));
      clients.get(clients.size() - 1).init(app);
    }
    List<String[]> requests = requests(shuffle);
    AtomicLong turns = new AtomicLong(), blocks = new AtomicLong();
    long begin = System.nanoTime(), end = begin + millis * 1_000_000L;
    List<Callable<Void>> fetchers = new ArrayList<>();
    for (var client : clients) {
      fetchers.add(() -> {
        while (System.nanoTime() < end) {
          String[] request = requests.get((int) (turns.getAndIncrement() % requests.size()));
          fetch(client, port, request, shuffle.bytes);
          blocks.addAndGet(request.length);
        }
        return null;
      });
    }
    for (var result : Executors.newCachedThreadPool().invokeAll(fetchers)) result.get();
    return List.of(blocks.get(), (System.nanoTime() - begin) / 1e9);
  }

  /** Has each reducer's requests for its block of every map. */
  static List<String[]> requests(Shuffle shuffle) {
    List<String[]> requests = new ArrayList<>();
    int most = Math.max(1, REQUEST_BYTES / shuffle.bytes);
    for (int reducer = 0; reducer < shuffle.reducers; reducer++) {
      for (int first = 0; first < shuffle.maps; first += most) {
        String[] blocks = new String[Math.min(most, shuffle.maps - first)];
        for (int i = 0; i < blocks.length; i++) blocks[i] = shuffle.block(first + i, reducer);
        requests.add(blocks);
      }
    }
    return requests;
  }

  static void fetch(ExternalBlockStoreClient client, int port, String[] blocks, int bytes) throws Exception {
    var left = new AtomicLong(blocks.length);
    var outcome = new CompletableFuture<Void>();
    client.fetchBlocks(HOST, port, EXECUTOR, blocks, new BlockFetchingListener() {
      public void onBlockFetchSuccess(String block, ManagedBuffer data) {
        try (var in = data.createInputStream()) {
          if (data.size() != bytes || ByteBuffer.wrap(in.readNBytes(4)).getInt() != block.hashCode()) throw new IOException("it has other bytes");
          if (left.decrementAndGet() == 0) outcome.complete(null);
        } catch (IOException e) {
          onBlockFetchFailure(block, e);
        }
      }

      public void onBlockFetchFailure(String block, Throwable cause) {
        outcome.completeExceptionally(new IOException(block, cause));
      }
    }, null);
    outcome.get();
  }
}

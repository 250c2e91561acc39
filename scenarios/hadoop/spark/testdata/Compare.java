import java.io.*;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.zip.*;
import org.apache.spark.network.TransportContext;
import org.apache.spark.network.buffer.*;
import org.apache.spark.network.crypto.AuthServerBootstrap;
import org.apache.spark.network.sasl.SecretKeyHolder;
import org.apache.spark.network.server.*;
import org.apache.spark.network.shuffle.*;
import org.apache.spark.network.shuffle.protocol.*;
import org.apache.spark.network.util.*;

/**
 * Asks Bobbin and an ExternalBlockHandler the same things, and prints WAY, SERVER, QUESTION and ANSWER with tabs between.
 * Each line of its input is a way: its name, Bobbin's port, an application, its directories, and settings as KEY=VALUE.
 * A key that begins with "client." or "server." is for that side alone.
 */
public class Compare {
  static final String HOST = "127.0.0.1", MANAGER = "org.apache.spark.shuffle.sort.SortShuffleManager";
  static final int SUBDIRS = 64, MANY = 9000;
  static final long LONG_MAP = 1L << 40;

  public static void main(String[] args) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; ) {
      String[] way = line.split("\t");
      var settings = Arrays.asList(way).subList(4, way.length);
      TransportConf conf = conf(settings, "server.");
      List<TransportServerBootstrap> bootstraps = authenticates(conf) ? List.of(new AuthServerBootstrap(conf, keys(conf))) : List.of();
      try (var context = new TransportContext(conf, new ExternalBlockHandler(conf, null), true);
          var server = context.createServer(HOST, 0, bootstraps)) {
        new Compare(way[0] + "\tspark", server.getPort(), way[2], way[3].split(","), settings).askAll();
      }
      new Compare(way[0] + "\tbobbin", Integer.parseInt(way[1]), way[2], way[3].split(","), settings).askAll();
    }
    System.exit(0);
  }

  static TransportConf conf(List<String> settings, String side) {
    var values = new HashMap<>(Map.of("spark.shuffle.io.maxRetries", "0", "spark.shuffle.io.serverThreads", "1", "spark.shuffle.io.clientThreads", "1"));
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      values.put(parts[0].startsWith(side) ? parts[0].substring(side.length()) : parts[0], parts[1]);
    }
    return new TransportConf("shuffle", new MapConfigProvider(values));
  }

  static boolean authenticates(TransportConf conf) {
    return conf.get("spark.authenticate", "false").equals("true");
  }

  static SecretKeyHolder keys(TransportConf conf) {
    return new SecretKeyHolder() {
      public String getSaslUser(String app) { return "sparkSaslUser"; }
      public String getSecretKey(String app) { return conf.get("secret", null); }
    };
  }

  final String label, app;
  final int port;
  final String[] dirs;
  final List<String> settings;
  final Map<String, byte[]> written = new HashMap<>();
  final ExternalBlockStoreClient client;

  Compare(String label, int port, String app, String[] dirs, List<String> settings) {
    this.label = label;
    this.port = port;
    this.app = app;
    this.dirs = dirs;
    this.settings = settings;
    client = connect();
  }

  ExternalBlockStoreClient connect(String... more) {
    var all = new ArrayList<>(settings);
    all.addAll(List.of(more));
    TransportConf conf = conf(all, "client.");
    var connected = new ExternalBlockStoreClient(conf, keys(conf), authenticates(conf), 120_000);
    connected.init(app);
    return connected;
  }

  /** Returns whether there was an answer, and no failure. */
  boolean ask(String question, Callable<Object> call) {
    Object answer;
    try {
      answer = call.call();
    } catch (Exception e) {
      answer = e;
    }
    System.out.println(label + "\t" + question + "\t" + (answer instanceof Throwable t ? describe(t) : answer));
    return !(answer instanceof Throwable);
  }

  /** The first line of what the server has said. A stack trace follows that of Spark's. */
  static String describe(Throwable t) {
    while (t.getCause() != null) t = t.getCause();
    return "fails: " + String.valueOf(t.getMessage()).lines().findFirst().orElse("").replaceAll("^Failure while fetching .*?]: ", "").replaceAll("'\\d+_", "'STREAM_");
  }

  void askAll() throws Exception {
    try (client) {
      if (!ask("register", () -> register("1"))) return;
      register("2");
      writeFiles();
      fetches();
      ask("locate", () -> locate("1", "2"));
      ask("locate an unknown executor", () -> locate("1", "9"));
      diagnoses();
      if (settings.isEmpty()) bareFrames();
      ask("remove", () -> client.removeBlocks(HOST, port, "1", new String[] {"rdd_3_1", "rdd_3_9", "shuffle_1_0_0.data", "shuffle_1_0_0.index"}).get());
      ask("files after the removal", () -> Files.exists(path("rdd_3_1")) + " " + Files.exists(path("shuffle_1_0_0.data")) + " " + Files.exists(path("rdd_3_0")));
      ask("fetch a removed partition", () -> fetch(client, "1", false, "rdd_3_1"));
      pushes();
    }
  }

  String register(String executor) throws Exception {
    client.registerWithShuffleServer(HOST, port, executor, new ExecutorShuffleInfo(dirs, SUBDIRS, MANAGER));
    return "done";
  }

  Path path(String name) {
    return Path.of(ExecutorDiskUtils.getFilePath(dirs, SUBDIRS, name));
  }

  void write(String name, byte[] content) throws IOException {
    Files.createDirectories(path(name).getParent());
    Files.deleteIfExists(path(name));
    Files.write(path(name), content);
  }

  byte[] block(String name, int size) {
    byte[] content = new byte[size];
    new Random(name.hashCode()).nextBytes(content);
    written.put(name, content);
    return content;
  }

  static final Map<String, Checksum> SUMS = new TreeMap<>(Map.of("ADLER32", new Adler32(), "CRC32", new CRC32(), "CRC32C", new CRC32C()));

  static long sum(String algorithm, byte[] content) {
    Checksum sum = SUMS.get(algorithm);
    sum.reset();
    sum.update(content);
    return sum.getValue();
  }

  void writeOutput(int shuffle, long map, int... sizes) throws IOException {
    String stem = "shuffle_" + shuffle + "_" + map + "_";
    var data = new ByteArrayOutputStream();
    var index = ByteBuffer.allocate(8 * sizes.length + 8).putLong(0);
    for (int reducer = 0; reducer < sizes.length; reducer++) {
      data.write(block(stem + reducer, sizes[reducer]));
      index.putLong(data.size());
    }
    write(stem + "0.index", index.array());
    write(stem + "0.data", data.toByteArray());
    for (String algorithm : SUMS.keySet()) {
      var sums = ByteBuffer.allocate(8 * sizes.length);
      for (int reducer = 0; reducer < sizes.length; reducer++) {
        sums.putLong(sum(algorithm, written.get(stem + reducer)) + (reducer == 3 ? 1 : 0)); // as if the disk had changed that one
      }
      if (map == 0) write(stem + "0.checksum." + algorithm, sums.array());
    }
  }

  void writeFiles() throws IOException {
    writeOutput(0, 0, 10, 0, 300_000, 2048, 32_752 - 21, 32_768, 65_536);
    writeOutput(0, 1, 1, 2, 3);
    writeOutput(0, LONG_MAP, 100, 200);
    writeOutput(1, 0, 5, 5);
    int[] sizes = new int[MANY];
    Arrays.fill(sizes, 7);
    writeOutput(2, 1, sizes);
    write("rdd_3_0", block("rdd_3_0", 70_000));
    write("rdd_3_1", block("rdd_3_1", 9));
  }

  void fetches() throws Exception {
    String[] mixed = {"shuffle_0_0_0", "shuffle_0_0_1", "shuffle_0_0_2", "shuffle_0_0_3", "shuffle_0_0_4", "shuffle_0_0_5", "shuffle_0_0_6", "shuffle_0_1_2"};
    String[] many = new String[400];
    Arrays.setAll(many, i -> "shuffle_2_1_" + (8000 + i));
    for (boolean toDisk : new boolean[] {false, true}) {
      String how = toDisk ? ", as streams" : "";
      ask("fetch blocks" + how, () -> fetch(client, "1", toDisk, mixed));
      ask("fetch a batch" + how, () -> fetch(client, "2", toDisk, "shuffle_0_0_1_4", "shuffle_0_1_0_3", "shuffle_0_" + LONG_MAP + "_1_2"));
      ask("fetch cached partitions" + how, () -> fetch(client, "1", toDisk, "rdd_3_0", "rdd_3_1"));
      ask("fetch a missing partition" + how, () -> fetch(client, "1", toDisk, "rdd_3_9"));
      ask("fetch a missing map" + how, () -> fetch(client, "1", toDisk, "shuffle_0_9_0"));
      ask("fetch from an unknown executor" + how, () -> fetch(client, "9", toDisk, "shuffle_0_0_0"));
    }
    ask("fetch many blocks", () -> fetch(client, "1", false, many));
    ask("fetch a long batch", () -> fetch(client, "1", false, "shuffle_2_1_1_" + MANY));
    ask("fetch what is no block", () -> fetch(client, "1", false, "broadcast_0"));
    try (var old = connect("spark.shuffle.useOldFetchProtocol=true")) {
      ask("fetch by the old protocol", () -> fetch(old, "1", false, mixed));
    }
  }

  byte[] expected(String block) throws IOException {
    String[] parts = block.split("_");
    if (parts.length < 5) return written.get(block);
    var all = new ByteArrayOutputStream();
    for (int reducer = Integer.parseInt(parts[3]); reducer < Integer.parseInt(parts[4]); reducer++) {
      all.write(written.get(String.join("_", parts[0], parts[1], parts[2], "" + reducer)));
    }
    return all.toByteArray();
  }

  String fetch(ExternalBlockStoreClient by, String executor, boolean toDisk, String... blocks) throws Exception {
    Map<String, CompletableFuture<byte[]>> results = new HashMap<>();
    for (String block : blocks) results.put(block, new CompletableFuture<>());
    by.fetchBlocks(HOST, port, executor, blocks, new BlockFetchingListener() {
      public void onBlockFetchSuccess(String block, ManagedBuffer data) {
        try (InputStream in = data.createInputStream()) {
          results.get(block).complete(in.readAllBytes());
        } catch (IOException e) {
          onBlockFetchFailure(block, e);
        }
      }

      public void onBlockFetchFailure(String block, Throwable cause) { results.get(block).completeExceptionally(cause); }
    }, toDisk ? new Downloads() : null);
    for (String block : blocks) {
      if (!Arrays.equals(results.get(block).get(), expected(block))) return block + " has other bytes";
    }
    return blocks.length + " as written";
  }

  class Downloads implements DownloadFileManager {
    public DownloadFile createTempFile(TransportConf conf) { return new SimpleDownloadFile(new File(dirs[0], "download-" + UUID.randomUUID()), conf); }
    public boolean registerTempFileToClean(DownloadFile file) { return true; }
  }

  String locate(String... executors) throws Exception {
    var found = new CompletableFuture<Map<String, String[]>>();
    client.getHostLocalDirs(HOST, port, executors, found);
    var asRegistered = new TreeMap<String, Boolean>();
    found.get().forEach((executor, paths) -> asRegistered.put(executor, Arrays.equals(paths, dirs)));
    return asRegistered.toString();
  }

  void diagnoses() {
    for (String algorithm : SUMS.keySet()) {
      long sum = sum(algorithm, written.get("shuffle_0_0_2"));
      ask("diagnose by " + algorithm, () -> List.of(
          client.diagnoseCorruption(HOST, port, "1", 0, 0, 2, sum, algorithm),
          client.diagnoseCorruption(HOST, port, "1", 0, 0, 2, sum + 1, algorithm),
          client.diagnoseCorruption(HOST, port, "1", 0, 0, 3, 0, algorithm)));
    }
    ask("diagnose by MD5", () -> client.diagnoseCorruption(HOST, port, "1", 0, 0, 2, 0, "MD5"));
    ask("diagnose without sums", () -> client.diagnoseCorruption(HOST, port, "1", 0, 1, 2, 0, "CRC32"));
  }

  void pushes() {
    ask("locate the merger", () -> locate("shuffle-push-merger"));
    ask("fetch merged chunks", () -> fetch(client, "1", false, "shuffleChunk_0_0_1_0"));
    ask("finalize a merge", () -> {
      var result = new CompletableFuture<Object>();
      client.finalizeShuffleMerge(HOST, port, 0, 0, new MergeFinalizerListener() {
        public void onShuffleMergeSuccess(MergeStatuses statuses) { result.complete(statuses); }
        public void onShuffleMergeFailure(Throwable cause) { result.complete(cause); }
      });
      return result.get();
    });
    ask("ask about a merge", () -> {
      var result = new CompletableFuture<Object>();
      client.getMergedBlockMeta(HOST, port, 0, 0, 1, new MergedBlocksMetaListener() {
        public void onSuccess(int shuffle, int merge, int reducer, MergedBlockMeta meta) { result.complete(meta); }
        public void onFailure(int shuffle, int merge, int reducer, Throwable cause) { result.complete(cause); }
      });
      return result.get();
    });
    ask("fetch after removing a merge", () -> {
      for (var method : client.getClass().getMethods()) { // which Spark 3.3 lacks
        if (method.getName().equals("removeShuffleMerge")) method.invoke(client, HOST, port, 0, 0);
      }
      return fetch(client, "1", false, "shuffle_0_1_0");
    });
    ask("push", () -> {
      var result = new CompletableFuture<Object>();
      client.pushBlocks(HOST, port, new String[] {"shufflePush_0_0_0_0"}, new ManagedBuffer[] {new NioManagedBuffer(ByteBuffer.allocate(10))}, new BlockPushingListener() {
        public void onBlockPushSuccess(String block, ManagedBuffer data) { result.complete("done"); }
        public void onBlockPushFailure(String block, Throwable cause) { result.complete(cause); }
      });
      return result.get();
    });
  }

  /** Shows whole frames, with only the stream's id left out. */
  void bareFrames() throws Exception {
    try (var socket = new Socket(HOST, port)) {
      ask("the frame for a registration", () -> hex(call(socket, new RegisterExecutor(app, "3", new ExecutorShuffleInfo(dirs, SUBDIRS, MANAGER)))));
      ask("the frame for directories", () -> hex(call(socket, new GetLocalDirsForExecutors(app, new String[] {"3"}))));
      ask("the frame for a diagnosis", () -> hex(call(socket, new DiagnoseCorruption(app, "3", 0, 0, 3, 0, "CRC32"))));
      ask("the frame for a removal", () -> hex(call(socket, new RemoveBlocks(app, "3", new String[] {"rdd_9_9"}))));
      byte[] handle = call(socket, new FetchShuffleBlocks(app, "3", 0, new long[] {1}, new int[][] {{1, 2}}, false));
      long stream = ByteBuffer.wrap(handle).getLong(handle.length - 12);
      String id = "%016x".formatted(stream);
      byte[] name = "%019d_1".formatted(stream).getBytes();
      ask("the frame for a fetch", () -> hex(handle).replace(id + "00000002", "ID00000002"));
      ask("the frame for a chunk", () -> hex(exchange(socket, 0, ByteBuffer.allocate(12).putLong(stream).putInt(0))).replace(id, "ID"));
      ask("the frame for a stream", () ->
          hex(exchange(socket, 6, ByteBuffer.allocate(4 + name.length).putInt(name.length).put(name))).replace(hex(name), "NAME") + hex(socket.getInputStream().readNBytes(3)));
    }
  }

  static String hex(byte[] bytes) {
    return HexFormat.of().formatHex(bytes);
  }

  static byte[] call(Socket socket, BlockTransferMessage message) throws IOException {
    ByteBuffer body = message.toByteBuffer();
    return exchange(socket, 3, ByteBuffer.allocate(12 + body.remaining()).putLong(77).putInt(body.remaining()).put(body));
  }

  static byte[] exchange(Socket socket, int type, ByteBuffer fields) throws IOException {
    socket.getOutputStream().write(ByteBuffer.allocate(9 + fields.limit()).putLong(9 + fields.limit()).put((byte) type).put(fields.array()).array());
    var in = new DataInputStream(socket.getInputStream());
    long length = in.readLong();
    return ByteBuffer.allocate((int) length).putLong(length).put(in.readNBytes((int) length - 8)).array();
  }
}

import java.io.File;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.client.CreateEncryptionZoneFlag;
import org.apache.hadoop.hdfs.client.HdfsAdmin;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/**
 * Adds the two DataNodes that XOR-2-1 still needs, in one JVM, and writes the test's files with
 * Hadoop's own client. It then prints a line, and serves until its input ends.
 *
 * <p>The arguments are a local folder to copy to /data, a file to copy to /striped/file, the name
 * of a zone's key, and viewfs: URLs. Each of those becomes a file that holds the URL itself.
 * The folder's large.zip goes to /striped too.
 */
public class Striped {
  private static final String POLICY = "XOR-2-1-1024k";
  private static final int POLL_MILLIS = 100;

  public static void main(String[] args) {
    try {
      populate(args);
      System.out.println("ready");
      System.in.read();
    } catch (Throwable failure) {
      failure.printStackTrace();
    }
    Runtime.getRuntime().halt(0); // the DataNodes' threads would keep it alive
  }

  private static void populate(String[] args) throws Exception {
    Configuration conf = new HdfsConfiguration();
    DefaultMetricsSystem.setMiniClusterMode(true);
    for (String name : new String[] {"second", "third"}) {
      startDataNode(conf, name);
    }
    DistributedFileSystem fs = (DistributedFileSystem) FileSystem.get(conf);
    FileUtil.copy(new File(args[0]), fs, new Path("/data"), false, conf);

    fs.mkdirs(new Path("/zone"));
    new HdfsAdmin(fs.getUri(), conf)
        .createEncryptionZone(
            new Path("/zone"), args[2], EnumSet.of(CreateEncryptionZoneFlag.NO_TRASH));
    write(conf, "/zone/file");
    for (int i = 3; i < args.length; i++) {
      write(conf, args[i]);
    }

    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
    while (Arrays.stream(fs.getDataNodeStats()).filter(n -> n.getRemaining() > 0).count() < 3) {
      if (System.nanoTime() - deadline > 0) {
        throw new IllegalStateException("the DataNodes did not register");
      }
      Thread.sleep(POLL_MILLIS);
    }
    fs.enableErasureCodingPolicy(POLICY);
    for (String dir : new String[] {"/striped", "/zone/striped"}) {
      fs.mkdirs(new Path(dir));
      fs.setErasureCodingPolicy(new Path(dir), POLICY);
      FileUtil.copy(new File(args[1]), fs, new Path(dir, "file"), false, conf);
    }
    FileUtil.copy(new File(args[0], "large.zip"), fs, new Path("/striped/large.zip"), false, conf);
  }

  private static void startDataNode(Configuration site, String name) throws Exception {
    Configuration conf = new Configuration(site);
    conf.set("dfs.datanode.data.dir", site.get("hadoop.tmp.dir") + "/dfs/" + name);
    for (String listener : new String[] {"address", "ipc.address", "http.address", "https.address"}) {
      conf.set("dfs.datanode." + listener, "localhost:0");
    }
    DataNode.createDataNode(null, conf);
  }

  private static void write(Configuration conf, String url) throws Exception {
    Path path = new Path(url);
    try (var out = path.getFileSystem(conf).create(path, false)) {
      out.write(url.getBytes(StandardCharsets.UTF_8));
    }
    path.getFileSystem(conf).getFileStatus(path); // readers resolve nested links by other rules
  }
}

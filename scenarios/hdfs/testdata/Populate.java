import java.util.EnumSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.client.CreateEncryptionZoneFlag;
import org.apache.hadoop.hdfs.client.HdfsAdmin;
import org.apache.hadoop.io.erasurecode.ECSchema;
import org.apache.hadoop.hdfs.protocol.ErasureCodingPolicy;

/**
 * Writes the test's files with Hadoop's own client: the local folder in the first argument as
 * /data, then an erasure-coded file, and one encrypted under the key in the second argument.
 */
public class Populate {
  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    try (DistributedFileSystem fs = (DistributedFileSystem) FileSystem.get(conf)) {
      FileUtil.copy(new java.io.File(args[0]), fs, new Path("/data"), false, conf);

      // With one data unit, a single DataNode can hold a striped file.
      ErasureCodingPolicy policy = new ErasureCodingPolicy(new ECSchema("xor", 1, 1), 1024);
      String name =
          fs.addErasureCodingPolicies(new ErasureCodingPolicy[] {policy})[0].getPolicy().getName();
      fs.enableErasureCodingPolicy(name);
      fs.mkdirs(new Path("/striped"));
      fs.setErasureCodingPolicy(new Path("/striped"), name);
      write(fs, "/striped/file");

      fs.mkdirs(new Path("/zone"));
      new HdfsAdmin(fs.getUri(), conf)
          .createEncryptionZone(
              new Path("/zone"), args[1], EnumSet.of(CreateEncryptionZoneFlag.NO_TRASH));
      write(fs, "/zone/file");
    }
  }

  private static void write(FileSystem fs, String path) throws Exception {
    try (var out = fs.create(new Path(path))) {
      out.write(new byte[5000]);
    }
  }
}

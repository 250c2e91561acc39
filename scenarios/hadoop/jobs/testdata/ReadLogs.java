import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.PrintStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.file.tfile.BoundedRangeFileInputStream;
import org.apache.hadoop.io.file.tfile.Compression;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogKey;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogReader;
import org.apache.hadoop.yarn.logaggregation.filecontroller.ifile.LogAggregationIndexedFileController;

/** Prints the owner and ACLs of aggregated logs, and the SHA-256 of each file in them. */
public class ReadLogs {
  public static void main(String[] paths) throws Exception {
    var out = new PrintStream(System.out, true, UTF_8);
    for (String path : paths) {
      if (path.contains("format1")) {
        readIndexed(new Path(path), out);
        continue;
      }
      try (var reader = new LogReader(new Configuration(), new Path(path))) {
        out.println(reader.getApplicationOwner() + " " + reader.getApplicationAcls());
        var container = new LogKey();
        for (var value = reader.next(container); value != null; value = reader.next(container)) {
          while (true) {
            String name;
            try {
              name = value.readUTF();
            } catch (EOFException endOfContainer) {
              break;
            }
            var content = new byte[Integer.parseInt(value.readUTF())];
            value.readFully(content);
            out.println(container + " " + name + " " + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(content)));
          }
        }
      }
    }
  }

  static void readIndexed(Path path, PrintStream out) throws Exception {
    var conf = new Configuration();
    var controller = new LogAggregationIndexedFileController();
    controller.initialize(conf, "IFile");
    var index = controller.loadIndexedLogsMeta(path, -1, ApplicationId.fromString(path.getParent().getName()));
    out.println(index.getUser() + " " + index.getAcls());
    var algorithm = Compression.getCompressionAlgorithmByName(index.getCompressName());
    try (var file = path.getFileSystem(conf).open(path)) {
      for (var logs : new TreeMap<>(index.getLogMetas().get(0).getLogMetas()).values()) {
        for (var log : logs) {
          var stored = new BoundedRangeFileInputStream(file, log.getStartIndex(), log.getFileCompressedSize());
          var content = algorithm.createDecompressionStream(stored, algorithm.getDecompressor(), 1 << 16).readAllBytes();
          var digest = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(content));
          out.println(log.getContainerId() + " " + log.getFileName() + " " + (content.length == log.getFileSize() ? digest : "of another size"));
        }
      }
    }
  }
}

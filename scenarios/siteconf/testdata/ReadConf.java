import com.google.gson.Gson;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.*;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Prints, as JSON, how Hadoop reads each configuration directory that is named: a map of all its
 * settings, or null if it cannot be loaded. A key's first word picks the getter.
 */
public class ReadConf {
  public static void main(String[] dirs) throws Exception {
    System.setProperty("yarn.log.dir", System.getenv("HADOOP_LOG_DIR")); // the start script's job
    Map<String, Object> results = new HashMap<>();
    for (String dir : dirs) {
      try {
        results.put(dir, read(dir));
      } catch (RuntimeException malformed) {
        results.put(dir, null);
      }
    }
    System.out.write(new Gson().toJson(results).getBytes("UTF-8"));
    System.out.flush();
  }

  static Map<String, String> read(String dir) throws Exception {
    Configuration conf = new Configuration(false);
    conf.setClassLoader(new URLClassLoader(new URL[] {new File(dir).toURI().toURL()}, null));
    for (String name : List.of("core", "hdfs", "mapred", "yarn")) {
      conf.addResource(Configuration.class.getResource("/" + name + "-default.xml"));
    }
    for (String name : List.of("core", "hdfs", "mapred", "yarn")) {
      conf.addResource(name + "-site.xml");
    }
    conf.setIfUnset(YarnConfiguration.NM_USER_HOME_DIR, YarnConfiguration.DEFAULT_NM_USER_HOME_DIR);
    conf.setIfUnset(YarnConfiguration.NM_NETWORK_TAG_HANDLER_ENABLED, "" + YarnConfiguration.DEFAULT_NM_NETWORK_TAG_HANDLER_ENABLED);
    conf.setIfUnset(YarnConfiguration.NM_NETWORK_RESOURCE_ENABLED, "" + YarnConfiguration.DEFAULT_NM_NETWORK_RESOURCE_ENABLED);
    conf.setIfUnset(YarnConfiguration.NM_NETWORK_RESOURCE_INTERFACE, YarnConfiguration.DEFAULT_NM_NETWORK_RESOURCE_INTERFACE);
    conf.setIfUnset(YarnConfiguration.NM_NETWORK_RESOURCE_OUTBOUND_BANDWIDTH_MBIT,
        "" + YarnConfiguration.DEFAULT_NM_NETWORK_RESOURCE_OUTBOUND_BANDWIDTH_MBIT);

    Map<String, String> values = new HashMap<>();
    for (Map.Entry<String, String> entry : conf) {
      try {
        values.put(entry.getKey(), get(conf, entry.getKey()));
      } catch (RuntimeException bad) {
        values.put(entry.getKey(), "(rejected)");
      }
    }
    return values;
  }

  static String get(Configuration conf, String key) {
    return switch (key.split("\\.")[0]) {
      case "trimmed" -> conf.getTrimmed(key);
      case "list" -> String.join("|", conf.getTrimmedStringCollection(key));
      case "bool" -> String.valueOf(conf.getBoolean(key, false));
      case "int" -> String.valueOf(conf.getLong(key, 0));
      case "seconds" -> String.valueOf(conf.getTimeDuration(key, 0, TimeUnit.SECONDS, TimeUnit.NANOSECONDS));
      default -> conf.get(key);
    };
  }
}

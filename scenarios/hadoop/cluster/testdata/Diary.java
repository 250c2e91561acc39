import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import org.apache.hadoop.yarn.server.api.*;

/** An auxiliary service that writes each call down, in its recovery path. */
public class Diary extends AuxiliaryService {
  public Diary() {
    super("diary");
  }

  private void note(String line) {
    try {
      byte[] bytes = (line + "\n").getBytes(StandardCharsets.UTF_8);
      Files.write(Paths.get(getRecoveryPath().toUri().getPath(), "diary"), bytes, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @Override
  protected void serviceStart() {
    note("start " + getConfig().get("diary.motto"));
  }

  @Override
  protected void serviceStop() {
    note("stop");
  }

  @Override
  public ByteBuffer getMetaData() {
    return StandardCharsets.UTF_8.encode("dear");
  }

  @Override
  public void initializeApplication(ApplicationInitializationContext app) {
    String data = StandardCharsets.UTF_8.decode(app.getApplicationDataForService()).toString();
    note("join " + app.getApplicationId() + " " + app.getUser() + " " + data);
    if (data.equals("throw")) {
      throw new IllegalStateException("as asked");
    }
  }

  @Override
  public void stopApplication(ApplicationTerminationContext app) {
    note("finish " + app.getApplicationId());
  }

  @Override
  public void initializeContainer(ContainerInitializationContext container) {
    note("begin " + container.getContainerId() + " " + container.getUser() + " " + container.getContainerType());
  }

  @Override
  public void stopContainer(ContainerTerminationContext container) {
    note("end " + container.getContainerId());
  }
}

package bobbin;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.server.api.AuxiliaryLocalPathHandler;
import org.apache.hadoop.yarn.server.nodemanager.LocalDirsHandlerService;

/** Finds paths in the services' own directories, on the disks that are good. */
final class LocalPaths implements AuxiliaryLocalPathHandler {
  private final LocalDirsHandlerService dirs;

  LocalPaths(LocalDirsHandlerService dirs) {
    this.dirs = dirs;
  }

  @Override
  public Path getLocalPathForRead(String path) throws IOException {
    return dirs.getLocalPathForRead(path);
  }

  @Override
  public Iterable<Path> getAllLocalPathsForRead(String path) throws IOException {
    return dirs.getAllLocalPathsForRead(path);
  }

  @Override
  public Path getLocalPathForWrite(String path) throws IOException {
    return dirs.getLocalPathForWrite(path);
  }

  @Override
  public Path getLocalPathForWrite(String path, long size) throws IOException {
    return dirs.getLocalPathForWrite(path, size, false);
  }
}

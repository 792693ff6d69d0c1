package dev.propolis.engine;

import dev.propolis.tee.TeeContext;
import dev.propolis.tee.TeeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The TEE simulator with the real stream TA, as the native modules have built them. */
public final class Simulator {
  private Simulator() {}

  /** {@code folder} takes the native files and the device's state. */
  public static TeeContext start(Path folder) throws IOException, TeeException {
    Path nativeDir = folder.resolve("native");
    for (String module : List.of("jni-tee", "ta")) {
      Path built = Path.of("..", module, "target/dist/native");
      try (Stream<Path> files = Files.walk(built)) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          Path copy = nativeDir.resolve(built.relativize(file));
          Files.createDirectories(copy.getParent());
          Files.copy(file, copy);
        }
      }
    }
    return TeeContext.simulator(nativeDir, folder.resolve("state"), 1 << 20);
  }
}

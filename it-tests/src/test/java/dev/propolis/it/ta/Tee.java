package dev.propolis.it.ta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.propolis.tee.TeeContext;
import dev.propolis.tee.TeeException;
import dev.propolis.tee.TeeSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** The TEE under test. It lasts for one run of the suite, and its sessions for one test. */
final class Tee implements AutoCloseable {
  final Backend backend;
  private final Path folder;
  private final Path nativeDir;
  final TeeContext context;
  private final List<TeeSession> sessions = new ArrayList<>();

  Tee(Backend backend) throws IOException, TeeException {
    this.backend = backend;
    folder = Files.createTempDirectory("propolis tee ");
    nativeDir =
        backend.isOptee()
            ? Path.of(GuestLauncher.NATIVE_DIR)
            : BuildOutputs.installSimulator(folder, backend);
    context = newContext();
  }

  /** Another connection to the same device, which the caller closes. */
  TeeContext newContext() throws TeeException {
    return backend.isOptee()
        ? TeeContext.optee(nativeDir, "libteec.so.2")
        : TeeContext.simulator(nativeDir, folder.resolve("state"));
  }

  /** The same simulated device without OP-TEE's limit on memory, which the caller closes. */
  TeeContext newContext(long heapBytes) throws TeeException {
    return TeeContext.simulator(nativeDir, folder.resolve("state"), heapBytes);
  }

  TeeSession open(UUID ta, byte[] parameter, int bufferBytes) throws TeeException {
    assumeFalse(
        backend == Backend.BOARD && ta.equals(Probe.TA_UUID),
        "it needs the probe, a TA that no board may load");
    TeeSession session = context.openSession(ta, parameter, bufferBytes);
    sessions.add(session);
    return session;
  }

  void assumeQemusMemory() {
    assumeFalse(backend == Backend.BOARD, "it goes by QEMU's amount of secure memory");
  }

  /** Returns the files of secure storage, as the host has them. */
  Map<Path, byte[]> storage() throws IOException {
    assumeFalse(backend == Backend.BOARD, "it would damage the board's secure storage");
    Path root = backend == Backend.OPTEE ? Path.of("/state/tee") : folder.resolve("state/storage");
    Map<Path, byte[]> files = new HashMap<>();
    try (Stream<Path> paths = Files.exists(root) ? Files.walk(root) : Stream.empty()) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        files.put(file, Files.readAllBytes(file));
      }
    }
    return files;
  }

  void restoreStorage(Map<Path, byte[]> files) throws IOException {
    for (Path file : storage().keySet()) {
      Files.delete(file);
    }
    for (Map.Entry<Path, byte[]> file : files.entrySet()) {
      Files.write(file.getKey(), file.getValue());
    }
  }

  /** Sessions close first, since a leak is reported only when the TA ends. */
  void endTest() throws IOException {
    sessions.forEach(TeeSession::close);
    sessions.clear();
    if (backend == Backend.SANITIZED_SIMULATOR) {
      assertThat(String.join("\n", BuildOutputs.takeSanitizerReports(nativeDir))).isEmpty();
    }
  }

  @Override
  public void close() throws IOException {
    context.close();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}

package dev.propolis.tools.internal.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A server process whose output goes to a log file. */
record Child(String name, Process process, Path log) {
  private static final Path SETPRIV = Path.of("/usr/bin/setpriv");
  private static final Duration POLL_INTERVAL = Duration.ofMillis(50);
  private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(10);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(75);
  private static final int LOG_LINES_SHOWN = 15;

  /** Tells whether a server is ready. */
  interface Readiness {
    boolean isReady() throws IOException, CommandException;
  }

  /** Starts the process. It gets SIGTERM when the calling thread ends, even by SIGKILL. */
  static Child start(String name, ProcessBuilder builder, Path log) throws IOException {
    if (Files.isExecutable(SETPRIV)) {
      builder.command(
          Stream.concat(
                  Stream.of(SETPRIV.toString(), "--pdeathsig", "TERM"), builder.command().stream())
              .toList());
    }
    if (Files.exists(log)) {
      Files.move(
          log, log.resolveSibling(log.getFileName() + ".1"), StandardCopyOption.REPLACE_EXISTING);
    }
    PrivateFiles.write(log, "");
    Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    process.getOutputStream().close();
    return new Child(name, process, log);
  }

  void await(Readiness readiness, Duration timeout)
      throws IOException, CommandException, InterruptedException {
    long start = System.nanoTime();
    Duration nextReport = PROGRESS_INTERVAL;
    while (!readiness.isReady()) {
      if (process.waitFor(POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS)) {
        throw failure("ended with status " + process.exitValue());
      }
      Duration waited = Duration.ofNanos(System.nanoTime() - start);
      if (waited.compareTo(timeout) > 0) {
        throw failure("is not ready after " + timeout.toSeconds() + " s");
      }
      if (waited.compareTo(nextReport) > 0) {
        System.err.println("still waiting for " + name + " (" + waited.toSeconds() + " s)");
        nextReport = nextReport.plus(PROGRESS_INTERVAL);
      }
    }
  }

  CommandException failure(String what) throws IOException {
    List<String> lines = readLog().lines().toList();
    return new CommandException(
        name
            + " "
            + what
            + ". "
            + log
            + " ends with:\n"
            + String.join(
                "\n", lines.subList(Math.max(0, lines.size() - LOG_LINES_SHOWN), lines.size())));
  }

  void stop() {
    process.destroy();
    try {
      if (!process.waitFor(STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
        process.destroyForcibly().waitFor();
      }
    } catch (InterruptedException e) {
      process.destroyForcibly();
      Thread.currentThread().interrupt();
    }
  }

  String readLog() throws IOException {
    return new String(Files.readAllBytes(log), UTF_8);
  }
}

package dev.propolis.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.awaitility.Awaitility.await;

import dev.propolis.it.support.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** What the operating system and the JVMs say of themselves. */
public final class Machine {
  private Machine() {}

  /** Keeps this JVM, and the processes that it starts, on one core until the result is closed. */
  public static AutoCloseable onOneCore() throws Exception {
    String allowed = status(ProcessHandle.current(), "Cpus_allowed_list");
    confine(allowed.replaceFirst(".*[,-]", ""));
    return () -> confine(allowed);
  }

  private static void confine(String cores) throws Exception {
    // It fails if a thread ends meanwhile.
    await()
        .atMost(Program.PATIENCE)
        .ignoreExceptions()
        .untilAsserted(
            () ->
                run(
                    "taskset",
                    "--all-tasks",
                    "--cpu-list",
                    "--pid",
                    cores,
                    ProcessHandle.current().pid()));
  }

  /** Counts the process and its living children, such as the simulator's TAs. */
  public static double cpuSeconds(ProcessHandle process) {
    return Stream.concat(Stream.of(process), process.descendants())
        .mapToDouble(Machine::ownCpuSeconds)
        .sum();
  }

  /**
   * Waits until the processes have stopped working, but no longer than ten seconds. A JVM compiles
   * for long after the load that caused it, and would do so on the next side's time.
   */
  public static void awaitIdle(List<ProcessHandle> processes) throws InterruptedException {
    double before = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < 100; i++) {
      double now = processes.stream().mapToDouble(Machine::ownCpuSeconds).sum();
      if (now - before < 0.025) {
        return;
      }
      before = now;
      Thread.sleep(100);
    }
  }

  public static double ownCpuSeconds(ProcessHandle process) {
    return process.info().totalCpuDuration().orElse(Duration.ZERO).toNanos() / 1e9;
  }

  /** Counts the process's living threads whose names start with {@code prefix}. */
  public static double threadCpuSeconds(ProcessHandle process, String prefix) throws IOException {
    long nanos = 0;
    try (Stream<Path> threads = Files.list(Path.of("/proc/" + process.pid() + "/task"))) {
      for (Path thread : threads.toList()) {
        try {
          if (Files.readString(thread.resolve("comm"), ISO_8859_1).startsWith(prefix)) {
            nanos += Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ", 2)[0]);
          }
        } catch (IOException e) {
          if (Files.exists(thread)) {
            throw e;
          }
        }
      }
    }
    return nanos / 1e9;
  }

  /** Collects the garbage first. */
  public static long liveHeapBytes(ProcessHandle jvm) throws Exception {
    String[] total =
        run(Program.jdkTool("jcmd"), jvm.pid(), "GC.class_histogram")
            .strip()
            .lines()
            .reduce((earlier, later) -> later)
            .orElseThrow()
            .split("\\s+", -1);
    return Long.parseLong(total[2]);
  }

  /** Some objects go only after a first collection has ended a thread or run a cleaner. */
  public static long heapBytesAfterGc(ProcessHandle jvm) throws Exception {
    long before;
    long after = liveHeapBytes(jvm);
    do {
      before = after;
      after = liveHeapBytes(jvm);
    } while (after < before - 20_000);
    return after;
  }

  public static long residentBytes(ProcessHandle process) throws IOException {
    return 1024 * Long.parseLong(status(process, "RssAnon").replace(" kB", ""));
  }

  public static long threads(ProcessHandle process) throws IOException {
    return Long.parseLong(status(process, "Threads"));
  }

  public static long descriptors(ProcessHandle process) throws IOException {
    try (Stream<Path> open = Files.list(Path.of("/proc/" + process.pid() + "/fd"))) {
      return open.count();
    }
  }

  /** Counts both directions, with their IP and TCP headers, and whatever else uses loopback. */
  public static long loopbackBytes() throws IOException {
    return Long.parseLong(field(Path.of("/proc/net/dev"), "lo").split("\\s+", -1)[0]);
  }

  static String describe() throws IOException {
    return "%s, %d cores, Java %s"
        .formatted(
            field(Path.of("/proc/cpuinfo"), "(model name|CPU part)"),
            Runtime.getRuntime().availableProcessors(),
            Runtime.version().feature());
  }

  public static String run(Object... command) throws Exception {
    try (Program program =
        new Program(new ProcessBuilder(Stream.of(command).map(Object::toString).toList()))) {
      return program.finish(Program.PATIENCE).succeeded().stdout();
    }
  }

  private static String status(ProcessHandle process, String name) throws IOException {
    return field(Path.of("/proc/" + process.pid() + "/status"), name);
  }

  private static String field(Path file, String name) throws IOException {
    return Files.readAllLines(file).stream()
        .filter(line -> line.matches("\\s*" + name + "\\s*:.*"))
        .map(line -> line.substring(line.indexOf(':') + 1).strip())
        .findFirst()
        .orElse("unknown");
  }
}

package dev.propolis.it.ta;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What the native modules leave in their target folders. */
final class BuildOutputs {
  static final Path ROOT =
      Path.of(System.getProperty("propolis.root", "..")).toAbsolutePath().normalize();
  static final Path TA_TARGET = ROOT.resolve("ta/target");
  static final Path JNI_DIST = ROOT.resolve("jni-tee/target/dist/native");

  private BuildOutputs() {}

  /** Lays the simulator out at its least convenient: no executable bits, a path with spaces. */
  static Path installSimulator(Path parent, Backend backend) throws IOException {
    Path nativeDir = parent.resolve("native files");
    copy(JNI_DIST, nativeDir);
    copy(TA_TARGET.resolve("dist/native"), nativeDir);
    String build = backend == Backend.SANITIZED_SIMULATOR ? "test/sanitized" : "test/plain";
    try (DirectoryStream<Path> tas = Files.newDirectoryStream(TA_TARGET.resolve(build), "*.sim")) {
      for (Path ta : tas) {
        copy(ta, platformDir(nativeDir).resolve(ta.getFileName()));
      }
    }
    return nativeDir;
  }

  static Path platformDir(Path nativeDir) {
    return nativeDir.resolve("linux-" + System.getProperty("os.arch").replace("amd64", "x86_64"));
  }

  /** Copies a file or a tree, without its permissions. */
  static void copy(Path source, Path target) throws IOException {
    try (Stream<Path> files = Files.walk(source)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path copy = target.resolve(source.relativize(file));
        Files.createDirectories(copy.getParent());
        Files.write(copy, Files.readAllBytes(file));
      }
    }
  }

  /** Returns and removes what the sanitized TAs have reported. A plain panic is no report. */
  static List<String> takeSanitizerReports(Path nativeDir) throws IOException {
    List<String> reports = new ArrayList<>();
    try (DirectoryStream<Path> logs = Files.newDirectoryStream(platformDir(nativeDir), "*.log")) {
      for (Path log : logs) {
        Files.readAllLines(log).stream()
            .filter(line -> !line.startsWith("TEE simulator: "))
            .forEach(reports::add);
        Files.delete(log);
      }
    }
    return reports;
  }
}

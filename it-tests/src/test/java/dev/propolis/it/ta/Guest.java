package dev.propolis.it.ta;

import dev.propolis.engine.internal.ta.StreamTa;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs a test's Java program on OP-TEE, in one boot of the QEMU guest. */
final class Guest {
  static final Path LOGS = BuildOutputs.ROOT.resolve("it-tests/target/qemu-logs");

  /** One class from each jar that the programs need; the rest of the class path stays outside. */
  private static final List<String> NEEDED_CLASSES =
      List.of(
          "dev.propolis.engine.LocalRun",
          "dev.propolis.it.ta.GuestLauncher",
          "dev.propolis.protocol.ProtectionLevel",
          "dev.propolis.query.Query",
          "dev.propolis.tee.TeeContext",
          "org.antlr.v4.runtime.Parser",
          "org.assertj.core.api.Assertions",
          "org.bouncycastle.crypto.hpke.HPKE",
          "org.junit.jupiter.api.Test",
          "org.junit.jupiter.engine.JupiterTestEngine",
          "org.junit.jupiter.params.ParameterizedTest",
          "org.junit.platform.commons.JUnitException",
          "org.junit.platform.engine.TestEngine",
          "org.junit.platform.launcher.Launcher",
          "org.opentest4j.AssertionFailedError");

  record Outcome(int exitStatus, Path log) {}

  private Guest() {}

  /** {@code folder} takes what is staged, and the disk that a later boot with it finds again. */
  static Outcome run(Path folder, Class<?> main) throws Exception {
    return run(
        folder, main.getSimpleName(), 2, stage(folder.resolve("payload"), main) + main.getName());
  }

  /**
   * Copies all that the program needs into {@code payload}, and returns the command that runs a
   * class there, up to its name.
   */
  static String stage(Path payload, Class<?> main) throws Exception {
    BuildOutputs.copy(BuildOutputs.JNI_DIST, payload.resolve(GuestLauncher.NATIVE_DIR));
    BuildOutputs.copy(
        BuildOutputs.ROOT.resolve(Workload.QUERIES), payload.resolve(Workload.QUERIES));
    // Under emulation, the optimizing compiler costs more time than it saves. The host
    // verifies the same classes when it runs them on the simulator.
    return "java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC --enable-native-access=ALL-UNNAMED"
        + " -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote -XX:-UsePerfData"
        + " -Dpropolis.root=. -cp "
        + copyClassPath(payload, main)
        + " ";
  }

  /** Runs a shell command in {@code folder}'s {@code payload}. */
  static Outcome run(Path folder, String logName, int cpus, String shellCommand) throws Exception {
    Path payload = folder.resolve("payload");
    Path logs = Files.createDirectories(LOGS.resolve(logName));
    List<String> command =
        new ArrayList<>(List.of(BuildOutputs.ROOT.resolve("docker/qemu/run").toString()));
    for (String ta :
        List.of(
            "dist/ta/" + RelayBatch.TA_UUID,
            "dist/ta/" + StreamTa.TA_UUID,
            "test/optee/" + Probe.TA_UUID)) {
      command.addAll(List.of("--ta", BuildOutputs.TA_TARGET.resolve(ta + ".ta").toString()));
    }
    command.addAll(
        List.of(
            "--payload",
            payload.toString(),
            "--state",
            folder.toString(),
            "--logs",
            logs.toString(),
            "--cpus",
            String.valueOf(cpus),
            "--timeout",
            "1200",
            "--",
            shellCommand));
    Path log = logs.resolve("output.log");
    return new Outcome(
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start()
            .waitFor(),
        log);
  }

  private static String copyClassPath(Path payload, Class<?> main) throws Exception {
    List<String> entries = new ArrayList<>();
    for (String name : Stream.concat(NEEDED_CLASSES.stream(), Stream.of(main.getName())).toList()) {
      Path source =
          Path.of(Class.forName(name).getProtectionDomain().getCodeSource().getLocation().toURI());
      String entry = entries.size() + "-" + source.getFileName();
      BuildOutputs.copy(source, payload.resolve(entry));
      entries.add(entry);
    }
    return String.join(":", entries);
  }
}

package dev.propolis.it.ta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.propolis.protocol.internal.sealed.RelayBatch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** The contract suite on OP-TEE, in one boot of the QEMU guest. */
@Tag("qemu")
@EnabledIfSystemProperty(
    named = "optee.sdk",
    matches = ".+",
    disabledReason = "needs -Doptee.sdk=\"$(docker/qemu/sdk)\"")
class OpteeContractIT {
  private static final Path LOGS = BuildOutputs.ROOT.resolve("it-tests/target/qemu-logs");

  /** One class from each jar that the suite needs; the rest of the class path stays outside. */
  private static final List<String> NEEDED_CLASSES =
      List.of(
          "dev.propolis.it.ta.GuestLauncher",
          "dev.propolis.protocol.ProtectionLevel",
          "dev.propolis.tee.TeeContext",
          "org.assertj.core.api.Assertions",
          "org.bouncycastle.crypto.hpke.HPKE",
          "org.junit.jupiter.api.Test",
          "org.junit.jupiter.engine.JupiterTestEngine",
          "org.junit.jupiter.params.ParameterizedTest",
          "org.junit.platform.commons.JUnitException",
          "org.junit.platform.engine.TestEngine",
          "org.junit.platform.launcher.Launcher",
          "org.opentest4j.AssertionFailedError");

  @TestFactory
  Stream<DynamicTest> contract(@TempDir Path payload) throws Exception {
    BuildOutputs.copy(BuildOutputs.JNI_DIST, payload.resolve(GuestLauncher.NATIVE_DIR));
    Files.createDirectories(LOGS);
    Path output = LOGS.resolve("suite.log");
    int exitStatus =
        new ProcessBuilder(guestCommand(payload, copyClassPath(payload)))
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start()
            .waitFor();

    List<String> lines = Files.readAllLines(output);
    Stream<DynamicTest> tests =
        lines.stream()
            .filter(line -> line.startsWith(GuestLauncher.RESULT))
            .map(line -> line.split("\t", 4))
            .map(
                result ->
                    dynamicTest(
                        result[1],
                        () ->
                            assertThat(result[2])
                                .as("%s: %s", result[1], result[3])
                                .isEqualTo("SUCCESSFUL")));
    DynamicTest wholeRun =
        dynamicTest(
            "the guest runs the suite to its end",
            () -> assertThat(exitStatus).as("exit status; see %s", output).isZero());
    return Stream.concat(tests, Stream.of(wholeRun));
  }

  private static String copyClassPath(Path payload) throws Exception {
    List<String> entries = new ArrayList<>();
    for (String name : NEEDED_CLASSES) {
      Path source =
          Path.of(Class.forName(name).getProtectionDomain().getCodeSource().getLocation().toURI());
      String entry = entries.size() + "-" + source.getFileName();
      BuildOutputs.copy(source, payload.resolve(entry));
      entries.add(entry);
    }
    return String.join(":", entries);
  }

  private static List<String> guestCommand(Path payload, String classPath) {
    return List.of(
        BuildOutputs.ROOT.resolve("docker/qemu/run").toString(),
        "--payload",
        payload.toString(),
        "--ta",
        BuildOutputs.TA_TARGET.resolve("dist/ta/" + RelayBatch.TA_UUID + ".ta").toString(),
        "--ta",
        BuildOutputs.TA_TARGET.resolve("test/optee/" + Probe.TA_UUID + ".ta").toString(),
        "--logs",
        LOGS.toString(),
        "--timeout",
        "1200",
        "--",
        // Under emulation, the optimizing compiler costs more time than it saves.
        "java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC --enable-native-access=ALL-UNNAMED -cp",
        classPath,
        GuestLauncher.class.getName());
  }
}

package dev.propolis.it.ta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** The contract suite on OP-TEE in the QEMU guest, and what is left of its state after a reboot. */
@Tag("qemu")
@EnabledIfSystemProperty(
    named = "optee.sdk",
    matches = ".+",
    disabledReason = "needs -Doptee.sdk=\"$(docker/qemu/sdk)\"")
class OpteeContractIT {
  @TestFactory
  Stream<DynamicTest> contract(@TempDir Path folder) throws Exception {
    Path payload = folder.resolve("payload");
    String java = Guest.stage(payload, BoardCheck.class);
    BoardCheck.Pack.writeScript(payload, java);
    String launcher = java + GuestLauncher.class.getName() + " ";
    Guest.Outcome first = Guest.run(folder, "FirstBoot", 1, launcher + GuestLauncher.Boot.FIRST);
    // A boot takes as long as ten tests, so the board's check shares the second.
    Guest.Outcome second =
        Guest.run(
            folder,
            "SecondBoot",
            2,
            launcher
                + GuestLauncher.Boot.SECOND
                + "; echo \"the suite's status: $?\"; ./check-board SessionContract");
    Stream<DynamicTest> tests =
        Stream.concat(
                Files.readAllLines(first.log()).stream(), Files.readAllLines(second.log()).stream())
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
    return Stream.concat(
        tests,
        Stream.of(
            dynamicTest(
                "the guest runs the suite to its end",
                () -> {
                  assertSucceeded(first);
                  assertThat(second.log()).content().contains("the suite's status: 0\n");
                }),
            dynamicTest(
                "a stored key and a retained message open after a reboot",
                () ->
                    assertThat(second.log())
                        .content()
                        .contains(GuestLauncher.OUTLASTED_THE_REBOOT)),
            dynamicTest(
                "a board's owner checks it with one command", () -> assertChecksTheBoard(second))));
  }

  private static void assertChecksTheBoard(Guest.Outcome outcome) {
    assertSucceeded(outcome);
    assertThat(outcome.log())
        .content()
        .contains(
            "built as optee-development",
            "stream TA has passed its self-tests",
            "needs the probe",
            " 0 failed");
  }

  private static void assertSucceeded(Guest.Outcome outcome) {
    assertThat(outcome.exitStatus()).as("exit status; see %s", outcome.log()).isZero();
  }
}

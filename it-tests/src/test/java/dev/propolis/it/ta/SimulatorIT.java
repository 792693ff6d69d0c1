package dev.propolis.it.ta;

import static dev.propolis.it.ta.Tampering.concat;
import static dev.propolis.it.ta.Tampering.flip;
import static dev.propolis.it.ta.TeeAssertions.assertFails;
import static dev.propolis.protocol.internal.sealed.RelayOperation.identity;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.propolis.it.ta.TeeAssertions.Result;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.tee.TeeContext;
import dev.propolis.tee.TeeException;
import dev.propolis.tee.TeeSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What only the simulator has: a key in a file, child processes and sanitizers. */
class SimulatorIT {
  @TempDir Path folder;
  private Path nativeDir;
  private Path stateDir;
  private Path keyFile;

  @BeforeEach
  void install() throws IOException {
    nativeDir = BuildOutputs.installSimulator(folder, Backend.SIMULATOR);
    stateDir = folder.resolve("tee state");
    keyFile = stateDir.resolve("hardware-key");
  }

  private Bytes identityIn(Path state) throws TeeException {
    try (TeeContext context = TeeContext.simulator(nativeDir, state)) {
      return Bytes.copyOf(Probe.DEVICE_SECRET.call(Probe.open(context), new byte[1]));
    }
  }

  private void assertRefusesToStart(Result expected) {
    assertThat(assertFails(expected, () -> identityIn(stateDir)))
        .hasMessageContaining(keyFile.toString());
  }

  /** The processes that this test has started, known by the folder in their command line. */
  private List<ProcessHandle> instances() {
    return ProcessHandle.current()
        .children()
        .filter(child -> commandLineOf(child).contains(nativeDir.toString()))
        .toList();
  }

  private static String commandLineOf(ProcessHandle process) {
    try {
      return Files.readString(Path.of("/proc/" + process.pid() + "/cmdline"));
    } catch (IOException ended) {
      return "";
    }
  }

  @Test
  void eachFolderKeepsAPrivateIdentityOfItsOwn() throws Exception {
    Bytes identity = identityIn(stateDir);
    assertThat(identityIn(stateDir)).isEqualTo(identity);
    assertThat(identityIn(folder.resolve("other"))).isNotEqualTo(identity);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(keyFile)))
        .isEqualTo("rw-------");
  }

  @Test
  void simultaneousFirstStartsAgreeOnOneIdentity() throws Exception {
    List<Bytes> identities = Threads.runAll(Collections.nCopies(8, () -> identityIn(stateDir)));
    assertThat(identities).containsOnly(identityIn(stateDir));
  }

  @Test
  void aFirstStartThatWasCutShortIsCompleted() throws Exception {
    Files.createDirectories(stateDir);
    Files.write(stateDir.resolve("hardware-key.new"), new byte[10]);
    Bytes identity = identityIn(stateDir);
    Files.delete(stateDir.resolve("provisioned"));
    assertThat(identityIn(stateDir)).isEqualTo(identity);
  }

  @Test
  void aDamagedKeyIsAnErrorAndIsLeftAlone() throws Exception {
    Bytes identity = identityIn(stateDir);
    byte[] intact = Files.readAllBytes(keyFile);
    List<byte[]> damaged = new ArrayList<>();
    damaged.add(new byte[intact.length]);
    damaged.add(concat(intact, new byte[1]));
    for (int at = 0; at < intact.length; at++) {
      damaged.add(flip(intact, at));
      damaged.add(Arrays.copyOf(intact, at));
    }
    for (byte[] content : damaged) {
      Files.write(keyFile, content);
      assertRefusesToStart(Result.CORRUPT_OBJECT);
      assertThat(keyFile).hasBinaryContent(content);
    }
    Files.write(keyFile, intact);
    assertThat(identityIn(stateDir)).isEqualTo(identity);
  }

  @Test
  void aLostKeyIsNotTakenForAFirstStart() throws Exception {
    identityIn(stateDir);
    Files.delete(keyFile);
    assertRefusesToStart(Result.CORRUPT_OBJECT);
    assertThat(keyFile).doesNotExist();
  }

  @Test
  void aKeyThatOthersCanReadIsRefused() throws Exception {
    identityIn(stateDir);
    Files.setPosixFilePermissions(keyFile, PosixFilePermissions.fromString("rw-r-----"));
    assertRefusesToStart(Result.SECURITY);
  }

  @Test
  void aStateFolderThatIsAFileIsNamed() throws Exception {
    Files.createFile(stateDir);
    assertThat(assertFails(Result.STORAGE_NOT_AVAILABLE, () -> identityIn(stateDir)))
        .hasMessageContaining(stateDir.toString());
  }

  @Test
  void aDamagedTaIsAnError() throws Exception {
    Files.writeString(BuildOutputs.platformDir(nativeDir).resolve(Probe.TA_UUID + ".sim"), "text");
    assertThat(assertFails(Result.BAD_FORMAT, () -> identityIn(stateDir)))
        .hasMessageContaining(Probe.TA_UUID.toString());
  }

  @Test
  void theSimulatorCannotPassForOptee() {
    Path simulator = BuildOutputs.platformDir(nativeDir).resolve("libpropolis-tee-simulator.so");
    assertFails(Result.BAD_PARAMETERS, () -> TeeContext.optee(nativeDir, simulator.toString()));
  }

  @Test
  void anInstanceOutlivesTheThreadThatOpenedItAndEndsWithItsContext() throws Exception {
    List<ProcessHandle> started;
    try (TeeContext context = TeeContext.simulator(nativeDir, stateDir)) {
      Callable<TeeSession> open = () -> Probe.open(context);
      for (TeeSession probe : Threads.runAll(Collections.nCopies(3, open))) {
        Probe.assertAlive(probe);
      }
      started = instances();
    }
    assertThat(started).hasSize(3).noneMatch(ProcessHandle::isAlive);
  }

  @Test
  void aKilledInstanceIsADeadTarget() throws Exception {
    try (TeeContext context = TeeContext.simulator(nativeDir, stateDir)) {
      TeeSession probe = Probe.open(context);
      assertThat(instances().get(0).destroyForcibly()).isTrue();
      assertFails(Result.TARGET_DEAD, () -> Probe.ECHO.call(probe));
      Probe.assertAlive(Probe.open(context));
    }
  }

  /** OP-TEE 4.5 in QEMU lets these pass, so no other test would notice one in a TA. */
  @ParameterizedTest
  @EnumSource(from = "UNANNOUNCED_AAD", to = "KEY_WHILE_RUNNING")
  void whatFailsOnSomeBoardsKillsTheTa(Probe fault) throws Exception {
    try (TeeContext context = TeeContext.simulator(nativeDir, stateDir)) {
      TeeSession probe = Probe.open(context);
      assertFails(Result.TARGET_DEAD, () -> fault.call(probe));
    }
  }

  /** Without this, a sanitized run that passes would prove nothing. */
  @ParameterizedTest
  @EnumSource(from = "READ_PAST_BLOCK", to = "LEAK")
  void aSanitizerReportFailsItsTest(Probe fault) throws Exception {
    try (Tee tee = new Tee(Backend.SANITIZED_SIMULATOR)) {
      TeeSession probe = Probe.open(tee);
      if (fault == Probe.LEAK) {
        fault.call(probe);
      } else {
        assertFails(Result.TARGET_DEAD, () -> fault.call(probe));
      }
      assertThat(assertThrows(AssertionError.class, tee::endTest).getMessage())
          .containsAnyOf("heap-buffer-overflow", "signed integer overflow", "memory leaks");
    }
  }
}

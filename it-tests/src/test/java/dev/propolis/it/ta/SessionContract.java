package dev.propolis.it.ta;

import static dev.propolis.it.ta.TeeAssertions.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.propolis.it.ta.TeeAssertions.Result;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.tee.TeeContext;
import dev.propolis.tee.TeeException;
import dev.propolis.tee.TeeSession;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Sessions, panics and limits, which the simulator must share with OP-TEE. */
@ExtendWith(TeeExtension.class)
class SessionContract {
  @ParameterizedTest
  @EnumSource(from = "PANIC", to = "POPULATE_TWICE")
  void aFaultKillsItsOwnInstanceAndReopeningWorks(Probe fault, Tee tee) throws Exception {
    TeeSession victim = Probe.open(tee);
    TeeSession bystander = Probe.open(tee);

    assertFails(Result.TARGET_DEAD, () -> fault.call(victim));
    assertFails(Result.TARGET_DEAD, () -> Probe.ECHO.call(victim));
    Probe.assertAlive(bystander);
    victim.close();
    Probe.assertAlive(Probe.open(tee));
  }

  @Test
  void aFullHeapIsNoPanic(Tee tee) throws Exception {
    TeeSession probe = Probe.open(tee);
    assertFails(
        Result.OUT_OF_MEMORY, () -> Probe.ALLOCATE.call(probe, Probe.number(Probe.HEAP_BYTES)));
    for (int i = 0; i < 3; i++) {
      assertThat(Probe.ALLOCATE.call(probe, Probe.number(Probe.HEAP_BYTES / 2))).isEmpty();
    }
  }

  @Test
  void secureMemoryHoldsSixRelaysAndComesBackOnClose(Tee tee) throws Exception {
    tee.assumeQemusMemory();
    List<TeeSession> relays = new ArrayList<>();
    Executable openAnother = () -> relays.add(tee.open(RelayBatch.TA_UUID, new byte[32], 1 << 20));
    assertFails(
        Result.OUT_OF_MEMORY,
        () -> {
          while (relays.size() < 7) {
            openAnother.execute();
          }
        });
    assertThat(relays).hasSize(6);
    relays.get(0).close();
    Probe.assertAlive(Probe.open(tee));
  }

  @Test
  void aMissingTaIsNamed(Tee tee) {
    UUID missing = UUID.fromString("70726f70-6f6c-4973-8001-000000000000");
    assertThat(assertFails(Result.ITEM_NOT_FOUND, () -> tee.open(missing, new byte[0], 64)))
        .hasMessageContaining(missing.toString());
  }

  @Test
  void neitherSideCanOverstepTheBuffers(Tee tee) throws Exception {
    TeeSession probe = tee.open(Probe.TA_UUID, new byte[100], 20);
    assertThat(Probe.ECHO.call(probe, new byte[16])).hasSize(16);
    assertThat(Probe.ECHO.call(probe)).isEmpty();
    assertFails(Result.EXCESS_DATA, () -> Probe.ECHO.call(probe, new byte[17]));
    assertFails(Result.SHORT_BUFFER, () -> Probe.DEVICE_SECRET.call(probe, new byte[1]));
    assertFails(Result.SHORT_BUFFER, () -> Probe.OVERSTATE.call(probe));
    Probe.assertAlive(probe);
  }

  @Test
  void badArgumentsThrow(Tee tee) throws Exception {
    TeeSession probe = Probe.open(tee);
    assertThrows(NullPointerException.class, () -> probe.invoke(1, (byte[]) null));
    assertThrows(NullPointerException.class, () -> tee.open(null, new byte[0], 64));
    assertThrows(NullPointerException.class, () -> tee.open(Probe.TA_UUID, null, 64));
    assertThrows(IllegalArgumentException.class, () -> tee.open(Probe.TA_UUID, new byte[0], 0));
  }

  @Test
  @Tag(GuestLauncher.PARALLEL)
  void threadsShareASessionWithoutMixingAnswers(Tee tee) throws Exception {
    TeeSession probe = Probe.open(tee);
    Callable<Boolean> caller =
        () -> {
          byte[] own = Entropy.bytes(2000);
          boolean allOwn = true;
          for (int i = 0; i < 50; i++) {
            allOwn &= Arrays.equals(Probe.ECHO.call(probe, own), own);
          }
          return allOwn;
        };
    assertThat(Threads.runAll(Collections.nCopies(4, caller))).containsOnly(true);
  }

  @Test
  @Tag(GuestLauncher.PARALLEL)
  void closingAContextUnderRunningCallsMakesThemThrow(Tee tee) throws Exception {
    TeeSession bystander = Probe.open(tee);
    TeeContext context = tee.newContext();
    TeeSession probe = Probe.open(context);
    CountDownLatch running = new CountDownLatch(2);
    Callable<TeeException> caller =
        () -> {
          running.countDown();
          return assertFails(
              Result.BAD_STATE,
              () -> {
                while (true) {
                  Probe.assertAlive(probe);
                }
              });
        };
    Callable<TeeException> closer =
        () -> {
          running.await();
          context.close();
          context.close();
          probe.close();
          return assertFails(Result.BAD_STATE, () -> Probe.open(context));
        };
    assertThat(Threads.runAll(List.of(caller, caller, closer)))
        .allSatisfy(failure -> assertThat(failure).hasMessageContaining("closed"));
    Probe.assertAlive(bystander);
  }
}

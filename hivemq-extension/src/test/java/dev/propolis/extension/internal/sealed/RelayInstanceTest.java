package dev.propolis.extension.internal.sealed;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.codahale.metrics.MetricRegistry;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.sealed.Hello;
import dev.propolis.protocol.internal.sealed.RelayAnswer;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Drives the instance's thread against a scripted relay, for faults that a real one shows rarely.
 */
class RelayInstanceTest {
  private static final int OK = 0;
  private static final int BAD_SIGNATURE = 3;
  private static final int UNKNOWN_KEY = 7;
  private static final int NO_SPACE = 13;
  private static final int DIES = -1;
  private static final int DIES_SLOWLY = -2;

  private static final int HELLO = 4;
  private static final int IN = 5;
  private static final int SAVE = 8;
  private static final int LOAD = 9;

  private final Queue<Integer> script = new LinkedBlockingQueue<>();
  private final List<String> results = new CopyOnWriteArrayList<>();
  private final AtomicInteger opened = new AtomicInteger();
  private final AtomicInteger hellos = new AtomicInteger();
  private final CompletableFuture<byte[]> time = new CompletableFuture<>();
  private final InstanceKeys instanceKeys = new InstanceKeys(0, 2, 1);
  private final List<Integer> codes = new CopyOnWriteArrayList<>();
  private volatile boolean opens = true;
  private final RelayInstance instance =
      new RelayInstance(
          "test",
          new ScriptedChannel(),
          this::reopen,
          nonce -> time,
          instanceKeys,
          RelayMetrics.in(new MetricRegistry()));

  /** Answers the time operations itself, and each other one with the script's next status. */
  private final class ScriptedChannel implements RelayChannel {
    @Override
    public List<RelayAnswer> call(List<RelayOperation> operations) throws IOException {
      WireWriter response = new WireWriter().u16(operations.size());
      for (RelayOperation operation : operations) {
        int code = Requests.toRelay(List.of(operation))[3];
        int status = code <= 3 ? OK : requireNonNullElse(script.poll(), OK);
        if (code > 3) {
          codes.add(code);
        }
        if (status == DIES_SLOWLY) {
          // Longer than publishers wait for an instance that does not reopen.
          await().pollDelay(Duration.ofMillis(2100)).until(() -> true);
        }
        if (status == DIES || status == DIES_SLOWLY) {
          throw new IOException("target dead");
        }

        hellos.addAndGet(code == 4 ? 1 : 0);
        response.u8(status).bytes32(new byte[0]);
      }
      try {
        return RelayBatch.parseResponse(response.toByteArray(), operations.size());
      } catch (FormatException e) {
        throw new AssertionError(e);
      }
    }

    @Override
    public void close() {}
  }

  private RelayChannel reopen() throws IOException {
    if (!opens) {
      throw new IOException("no such TA");
    }
    opened.incrementAndGet();
    return new ScriptedChannel();
  }

  @AfterEach
  void stop() {
    instance.close();
  }

  static ClientKey key() throws Exception {
    SigningKey key = SigningKey.generate();
    SignedGrant grant =
        SignedGrant.sign(
            CertifiedSigner.certify(key, key, Instant.EPOCH),
            new Grant(
                "a",
                "b",
                key.verifyingKey(),
                Instant.EPOCH,
                Instant.EPOCH,
                null,
                new Policy(List.of(), List.of(), List.of())));
    return new ClientKey(
        Hello.create(grant, key, Bytes.copyOf(Entropy.bytes(32)), Secret.generate()),
        key.verifyingKey());
  }

  /** Submits the jobs while the relay waits for the time, so that they share a call. */
  private void run(int jobs, Integer... statuses) throws Exception {
    script.addAll(List.of(statuses));
    ClientKey key = key();
    for (int i = 0; i < jobs; i++) {
      String name = "job" + i;
      instance.submit(
          new RelayJob(
              RelayOperation.in("t", new byte[0]),
              key,
              () -> false,
              true,
              result ->
                  results.add(
                      name + " " + result.status() + (result.helloRefused() ? " hello" : ""))));
    }
    assertThat(instance.isReady()).isFalse();
    time.complete(new byte[0]);
    await().until(() -> results.size() == jobs);
  }

  @Test
  void jobThatIsSentAgainIsNotOvertaken() throws Exception {
    run(3, OK, NO_SPACE, OK);
    assertThat(results).containsExactly("job0 OK", "job1 OK", "job2 OK");
  }

  @Test
  void lostKeyIsRestoredByOneHello() throws Exception {
    run(2, UNKNOWN_KEY, UNKNOWN_KEY);
    assertThat(results).containsExactly("job0 OK", "job1 OK");
    assertThat(hellos).hasValue(1);
  }

  @Test
  void refusedHelloIsToldApartFromARefusedMessage() throws Exception {
    run(1, UNKNOWN_KEY, BAD_SIGNATURE, UNKNOWN_KEY);
    assertThat(results).containsExactly("job0 BAD_SIGNATURE hello");
  }

  @Test
  void deadInstanceIsReopenedAndLosesNoJob() throws Exception {
    run(2, OK, DIES);
    assertThat(results).containsExactly("job0 OK", "job1 OK");
    assertThat(opened).hasValue(1);
  }

  @Test
  void callThatFailsSlowlyRefusesNoPublisherIfTheInstanceReopens() throws Exception {
    run(1, DIES_SLOWLY);
    assertThat(results).containsExactly("job0 OK");
  }

  @Test
  void instanceThatDoesNotReopenRefusesPublishersAndKeepsDeliveries() throws Exception {
    opens = false;
    script.add(DIES);
    for (boolean refusable : List.of(false, true)) {
      instance.submit(
          new RelayJob(
              RelayOperation.in("t", new byte[0]),
              key(),
              () -> false,
              refusable,
              result -> results.add(refusable + " " + result.status())));
    }
    time.complete(new byte[0]);
    await().until(() -> results.equals(List.of("true INTERNAL")));

    opens = true;
    await().until(() -> results.equals(List.of("true INTERNAL", "false OK")));
  }

  /** Holds one key more than the cache, and returns the older once it has been sent to storage. */
  private ClientKey overfill(Integer... statuses) throws Exception {
    script.addAll(List.of(statuses));
    ClientKey older = key();
    instanceKeys.hold(older);
    instanceKeys.hold(key());
    time.complete(new byte[0]);
    await().until(() -> script.isEmpty());
    return older;
  }

  private void miss(ClientKey key, Integer... statuses) {
    int before = results.size();
    script.addAll(List.of(statuses));
    instance.submit(
        new RelayJob(
            RelayOperation.in("t", new byte[0]),
            key,
            () -> false,
            true,
            result -> results.add(result.status().name())));
    await().until(() -> results.size() > before);
  }

  @Test
  void evictedKeyComesFromStorageAndFromItsHelloOnceStorageHasLostIt() throws Exception {
    ClientKey key = overfill(OK, OK);
    miss(key, UNKNOWN_KEY);
    miss(key, UNKNOWN_KEY, UNKNOWN_KEY, UNKNOWN_KEY);

    assertThat(results).containsExactly("OK", "OK");
    await()
        .until(
            () -> codes.equals(List.of(SAVE, SAVE, IN, LOAD, IN, IN, LOAD, IN, HELLO, IN, SAVE)));
  }

  @Test
  void storageThatKillsTheRelayIsLeftAlone() throws Exception {
    ClientKey key = overfill(OK, DIES);
    miss(key, UNKNOWN_KEY);

    assertThat(results).containsExactly("OK");
    assertThat(codes).containsExactly(SAVE, SAVE, IN, HELLO, IN);
  }

  @Test
  void readThatKillsTheRelayIsNotRepeated() throws Exception {
    ClientKey key = overfill(OK, OK);
    miss(key, UNKNOWN_KEY, DIES);

    assertThat(results).containsExactly("OK");
    assertThat(codes).containsExactly(SAVE, SAVE, IN, LOAD, HELLO, IN);
  }

  @Test
  void jobThatKeepsFailingDoesNotBlockTheRest() throws Exception {
    run(2, DIES, DIES, DIES, DIES, DIES, DIES);
    assertThat(results).containsExactly("job0 INTERNAL", "job1 OK");
  }

  @Test
  void jobOfAClosedConnectionIsAnsweredWithoutWaitingForTheRelay() {
    instance.submit(
        new RelayJob(
            RelayOperation.identity(),
            null,
            () -> true,
            false,
            result -> {
              throw new IllegalStateException("a faulty callback");
            }));
    instance.submit(
        new RelayJob(
            RelayOperation.identity(),
            null,
            () -> true,
            false,
            result -> results.add(result.status().name())));
    await().until(() -> results.equals(List.of("INTERNAL")));
    assertThat(opened).hasValue(0);
  }

  @Test
  void backlogPausesItsSourceByCountAndBySize() {
    List<Boolean> pauses = new ArrayList<>();
    Backlog backlog = new Backlog(pauses::add);
    backlog.add(1 << 20);
    backlog.remove(1 << 20);
    IntStream.range(0, 127).forEach(i -> backlog.add(1));
    assertThat(pauses).containsExactly(true, false);
    backlog.add(1);
    assertThat(pauses).containsExactly(true, false, true);
  }
}

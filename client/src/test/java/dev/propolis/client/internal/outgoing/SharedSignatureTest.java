package dev.propolis.client.internal.outgoing;

import static org.assertj.core.api.Assertions.assertThat;

import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import dev.propolis.client.Message;
import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.credentials.TestCredentials;
import dev.propolis.client.internal.e2e.TestPeers;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.e2e.E2eRecord;
import dev.propolis.protocol.internal.e2e.PayloadKey;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** Which e2e messages share a signature. Holding the outbox's lock keeps its other thread out. */
class SharedSignatureTest {
  private final List<Mqtt5Publish> sent = new ArrayList<>();
  private final Outbox outbox;

  SharedSignatureTest() throws FormatException {
    Credentials credentials = new TestPeers().of("bed", "e2e/#", "fast/#");
    outbox =
        new Outbox(
            new Composer(false, TestPeers.synced(credentials), TestCredentials.noSources()),
            packet -> {
              sent.add(packet);
              return new CompletableFuture<>();
            },
            refused -> new CompletableFuture<>(),
            (topic, failure) -> {});
    outbox.resume(credentials, 10);
  }

  @Test
  void anIdlePublishersMessageLeavesAtOnceAndThoseBehindItTogether() {
    synchronized (outbox) {
      add("e2e/a");
      assertThat(sent).hasSize(1);
      add("e2e/a", "e2e/b", "e2e/a");
      outbox.pause();
    }

    assertThat(sent)
        .map(packet -> packet.getTopic().toString())
        .containsExactly("e2e/a", "e2e/a", "e2e/b", "e2e/a");
    assertThat(signatureOf(1))
        .isEqualTo(signatureOf(2))
        .isEqualTo(signatureOf(3))
        .isNotEqualTo(signatureOf(0));
  }

  @Test
  void noMessageOfAnotherFormPassesOneThatAwaitsItsSignature() {
    synchronized (outbox) {
      add("e2e/a", "e2e/b", "fast/c", "e2e/d");
      outbox.close(Failures.notConnected("closed"));
    }

    assertThat(sent)
        .map(packet -> packet.getTopic().toString())
        .containsExactly("e2e/a", "e2e/b", "fast/c", "e2e/d");
  }

  @Test
  void publisherIsBusyOnlyJustAfterItHasSharedASignature() {
    AtomicLong nanos = new AtomicLong();
    SigningBatch batch = new SigningBatch(nanos::get);
    sign(batch, 1);
    assertThat(batch.wasJustShared()).isFalse();
    sign(batch, 2);
    assertThat(batch.wasJustShared()).isTrue();
    nanos.addAndGet(Duration.ofMillis(5).toNanos());
    assertThat(batch.wasJustShared()).isFalse();
  }

  private static void sign(SigningBatch batch, int messages) {
    E2eRecord.Sealer sealer = new E2eRecord.Sealer(PayloadKey.generate(), SigningKey.generate());
    Provenance provenance =
        new Provenance(
            false,
            false,
            false,
            "bed",
            Bytes.copyOf(new byte[Provenance.RUN_SIZE]),
            1,
            Instant.EPOCH,
            null);
    for (int i = 0; i < messages; i++) {
      batch.add(
          null,
          new Composer.Step.ToSign(sealer.draft("e2e/a", provenance, Content.EMPTY), null, null));
    }
    batch.release((entry, packet) -> {});
  }

  private void add(String... topics) {
    for (String topic : topics) {
      var unused = outbox.add(Message.builder(topic).build());
    }
  }

  private byte[] signatureOf(int packet) {
    byte[] record = sent.get(packet).getPayloadAsBytes();
    return Arrays.copyOfRange(record, record.length - VerifyingKey.SIGNATURE_SIZE, record.length);
  }
}

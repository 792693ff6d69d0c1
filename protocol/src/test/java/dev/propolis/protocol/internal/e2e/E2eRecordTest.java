package dev.propolis.protocol.internal.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.sealed.EnvelopeSealer;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.MessageProperties;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class E2eRecordTest {
  private final PayloadKey key = PayloadKey.generate();
  private final SigningKey messageKey = SigningKey.generate();
  private final VerifiedRoots roots = new VerifiedRoots();
  private final EnvelopeSealer sealer =
      new EnvelopeSealer(key.id(), key.secret(), Leg.DIRECT_SIGNED);

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 7, 256})
  void eachOfTheRecordsUnderOneSignatureVerifiesAlone(int count) throws Exception {
    List<byte[]> records = signTogether(count);

    for (int i = 0; i < count; i++) {
      assertThat(open("t/" + i, records.get(i))).hasSize(i);
    }
    assertThat(records.stream().map(RecordReturn::idOf)).doesNotHaveDuplicates();
  }

  @Test
  void everyByteOfARecordAndItsPathIsAuthenticated() throws Exception {
    byte[] record = signTogether(5).get(2);
    assertThat(open("t/2", record)).as("its root is now remembered").hasSize(2);
    for (int at = 0; at < record.length; at++) {
      for (int bit : new int[] {1, 0x80}) {
        byte[] altered = record.clone();
        altered[at] ^= (byte) bit;
        assertThatThrownBy(() -> open("t/2", altered))
            .isInstanceOfAny(FormatException.class, NotAuthenticException.class);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 5000})
  void readerCannotPutOtherContentUnderTheSignature(int size) throws Exception {
    byte[] genuine = new E2eRecord.Sealer(key, messageKey).seal("t", provenance(), content(size));
    byte[] forged = RecordProof.read(genuine).behind(sealer.seal("t", provenance(), content(size)));

    assertThat(open("t", genuine)).hasSize(size);
    assertThatThrownBy(() -> open("t", forged)).hasMessageContaining("not signed by its publisher");
  }

  @Test
  void aRememberedRootCountsOnlyUnderItsOwnKey() throws Exception {
    byte[] record = signTogether(2).get(0);
    assertThat(open("t/0", record)).isEmpty();

    assertThatThrownBy(
            () ->
                E2eRecord.parse(record)
                    .open(
                        "t/0",
                        new EnvelopeOpener(key.secret()),
                        SigningKey.generate().verifyingKey(),
                        roots))
        .hasMessageContaining("not signed by its publisher");
  }

  private List<byte[]> signTogether(int count) throws FormatException {
    E2eRecord.Sealer records = new E2eRecord.Sealer(key, messageKey);
    List<Draft> drafts = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      drafts.add(records.draft("t/" + i, provenance(), content(i)));
    }
    return Draft.finishTogether(drafts);
  }

  private byte[] open(String topic, byte[] record) throws Exception {
    return E2eRecord.parse(record)
        .open(topic, new EnvelopeOpener(key.secret()), messageKey.verifyingKey(), roots)
        .payload();
  }

  private static Content content(int size) throws FormatException {
    return Content.of(MessageProperties.NONE, new byte[size]);
  }

  private static Provenance provenance() {
    return new Provenance(
        false, false, false, "bed", Bytes.copyOf(new byte[16]), 1, Instant.EPOCH, null);
  }
}

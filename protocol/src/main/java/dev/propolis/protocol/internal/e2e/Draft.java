package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.wire.FormatException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A record that is encrypted, and lacks only its signature, if its form has one. */
public final class Draft {
  private final String topic;
  private final byte[] envelope;
  private final @Nullable SigningKey messageKey;

  Draft(String topic, byte[] envelope, @Nullable SigningKey messageKey) {
    this.topic = topic;
    this.envelope = envelope;
    this.messageKey = messageKey;
  }

  public boolean needsSignature() {
    return messageKey != null;
  }

  @SuppressWarnings("ReferenceEquality") // A key is never copied.
  public boolean canShareSignatureWith(Draft other) {
    return messageKey == other.messageKey;
  }

  /** Returns the record. */
  public byte[] finish() {
    return finishTogether(List.of(this)).get(0);
  }

  /** Returns the records of 1 to 256 drafts that can share a signature. */
  public static List<byte[]> finishTogether(List<Draft> drafts) {
    Draft first = drafts.get(0);
    if (!drafts.stream().allMatch(first::canShareSignatureWith)) {
      throw new IllegalArgumentException("the records are not for one key");
    } else if (first.messageKey == null) {
      return drafts.stream().map(draft -> draft.envelope).toList();
    }
    List<byte[]> leaves = new ArrayList<>();
    for (Draft draft : drafts) {
      try {
        leaves.add(
            RecordProof.leaf(draft.topic, Envelope.parse(draft.envelope, Leg.DIRECT_SIGNED)));
      } catch (FormatException e) {
        throw new IllegalStateException("our own envelope is malformed", e);
      }
    }
    List<RecordProof> proofs = RecordProof.sign(first.messageKey, leaves);
    return IntStream.range(0, proofs.size())
        .mapToObj(i -> proofs.get(i).behind(drafts.get(i).envelope))
        .toList();
  }
}

package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.TrailingSignature;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.sealed.EnvelopeSealer;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The payload of a message on an e2e topic: an envelope, and in the signed form a signature. */
public final class E2eRecord {
  private static final int LEG_OFFSET = 5;

  private final Envelope envelope;
  private final Bytes chain;
  private final int step;
  private final @Nullable Signed signature;

  /** The signature, in the form of the record's version. */
  private interface Signed {
    boolean isBy(VerifyingKey key, String topic, VerifiedRoots roots);
  }

  /** Seals records under one step of a key. */
  public static final class Sealer {
    private final EnvelopeSealer sealer;
    private final @Nullable SigningKey messageKey;

    /** Without {@code messageKey} it makes the unsigned form. */
    public Sealer(PayloadKey key, @Nullable SigningKey messageKey) {
      sealer =
          new EnvelopeSealer(
              key.id(), key.secret(), messageKey == null ? Leg.DIRECT : Leg.DIRECT_SIGNED);
      this.messageKey = messageKey;
    }

    public byte[] seal(String topic, Provenance provenance, Content content) {
      return draft(topic, provenance, content).finish();
    }

    public Draft draft(String topic, Provenance provenance, Content content) {
      return new Draft(topic, sealer.seal(topic, provenance, content), messageKey);
    }
  }

  private E2eRecord(byte[] encoded) throws FormatException {
    WireReader reader = WireReader.object(ObjectType.ENVELOPE, encoded);
    if (encoded.length > LEG_OFFSET + VerifyingKey.SIGNATURE_SIZE
        && encoded[LEG_OFFSET] == Leg.DIRECT_SIGNED.code()) {
      if (reader.version() == 1) {
        int size = encoded.length - VerifyingKey.SIGNATURE_SIZE;
        Envelope signed = Envelope.parse(encoded, size, Leg.DIRECT_SIGNED);
        envelope = signed;
        signature =
            (key, topic, roots) ->
                key.verifies(
                    TrailingSignature.signedForm(signed.head()),
                    Arrays.copyOfRange(encoded, size, encoded.length));
      } else {
        RecordProof proof = RecordProof.read(encoded);
        Envelope signed = Envelope.parse(encoded, encoded.length - proof.size(), Leg.DIRECT_SIGNED);
        envelope = signed;
        signature =
            (key, topic, roots) -> proof.proves(RecordProof.leaf(topic, signed), key, roots);
      }
    } else {
      envelope = Envelope.parse(encoded, Leg.DIRECT);
      signature = null;
    }
    WireReader keyId = new WireReader(envelope.keyId().toByteArray(), "envelope");
    chain = keyId.id(PayloadKey.CHAIN_SIZE);
    step = PayloadKey.readStep(keyId);
    if (provenance().retain() || provenance().will() || provenance().sequence() == 0) {
      throw reader.malformed("an e2e message is neither retained nor a Will");
    }
  }

  /** Whether the payload starts as a record does. Whatever does not is plaintext. */
  public static boolean hasHeader(byte[] payload) {
    return ObjectType.ENVELOPE.starts(payload);
  }

  /** Parses a record. The caller must not change the array after. */
  public static E2eRecord parse(byte[] encoded) throws FormatException {
    return new E2eRecord(encoded);
  }

  /**
   * Returns the content. Once it has, the provenance is authentic too.
   *
   * @param opener has the secret of this record's chain and step
   * @param messageKey the one in that key's delivery. It decides the form, and the record does not.
   */
  public Content open(
      String topic, EnvelopeOpener opener, @Nullable VerifyingKey messageKey, VerifiedRoots roots)
      throws FormatException, NotAuthenticException {
    if ((messageKey == null) != (signature == null)) {
      throw new NotAuthenticException("it is not in the form that its publisher announced");
    }
    Content content = opener.read(topic, envelope);
    if (signature != null && messageKey != null && !signature.isBy(messageKey, topic, roots)) {
      throw new NotAuthenticException("it is not signed by its publisher");
    }
    return content;
  }

  /** Returns what the header claims. */
  public Provenance provenance() {
    return envelope.provenance();
  }

  public boolean isSigned() {
    return signature != null;
  }

  public Bytes chain() {
    return chain;
  }

  public int step() {
    return step;
  }
}

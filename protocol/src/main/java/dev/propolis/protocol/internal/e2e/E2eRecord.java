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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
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
    boolean isBy(VerifyingKey key, String topic);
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
      byte[] envelope = sealer.seal(topic, provenance, content);
      return messageKey == null
          ? envelope
          : signTogether(messageKey, List.of(Map.entry(topic, envelope))).get(0);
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
            (key, topic) ->
                key.verifies(
                    TrailingSignature.signedForm(signed.head()),
                    Arrays.copyOfRange(encoded, size, encoded.length));
      } else {
        RecordProof proof = RecordProof.read(encoded);
        Envelope signed = Envelope.parse(encoded, encoded.length - proof.size(), Leg.DIRECT_SIGNED);
        envelope = signed;
        signature = (key, topic) -> proof.proves(RecordProof.leaf(topic, signed), key);
      }
    } else {
      envelope = Envelope.parse(encoded, Leg.DIRECT);
      signature = null;
    }
    WireReader keyId = new WireReader(envelope.keyId().toByteArray(), "envelope");
    chain = Bytes.copyOf(keyId.bytes(PayloadKey.CHAIN_SIZE));
    step = PayloadKey.readStep(keyId);
    if (provenance().retain() || provenance().will() || provenance().sequence() == 0) {
      throw reader.malformed("an e2e message is neither retained nor a Will");
    }
  }

  /** Makes records of up to 256 envelopes of the signed leg, by topic, with one signature. */
  static List<byte[]> signTogether(
      SigningKey messageKey, List<Map.Entry<String, byte[]>> envelopes) {
    List<byte[]> leaves = new ArrayList<>();
    for (Map.Entry<String, byte[]> each : envelopes) {
      try {
        leaves.add(
            RecordProof.leaf(each.getKey(), Envelope.parse(each.getValue(), Leg.DIRECT_SIGNED)));
      } catch (FormatException e) {
        throw new IllegalArgumentException(e.getMessage(), e);
      }
    }
    List<RecordProof> proofs = RecordProof.sign(messageKey, leaves);
    return IntStream.range(0, proofs.size())
        .mapToObj(i -> proofs.get(i).behind(envelopes.get(i).getValue()))
        .toList();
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
  public Content open(String topic, EnvelopeOpener opener, @Nullable VerifyingKey messageKey)
      throws FormatException, NotAuthenticException {
    if ((messageKey == null) != (signature == null)) {
      throw new NotAuthenticException("it is not in the form that its publisher announced");
    }
    Content content = opener.read(topic, envelope);
    if (signature != null && messageKey != null && !signature.isBy(messageKey, topic)) {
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

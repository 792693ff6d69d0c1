package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.policy.Topics;
import dev.propolis.protocol.internal.sealed.Provenance;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import org.jspecify.annotations.Nullable;

/**
 * A publisher's answer to one offer, for one topic. Nothing in it is authentic until it is opened.
 */
public final class KeyDelivery {
  private static final int PLAINTEXT_SIZE =
      PayloadKey.CHAIN_SIZE + Short.BYTES + Secret.SIZE + Provenance.RUN_SIZE + Long.BYTES;

  /**
   * What a delivery gives.
   *
   * @param sequence that of the first message in {@code run} which the recipient is meant to read
   * @param messageKey signs each message; null in the unsigned form
   */
  public record Contents(
      PayloadKey key, Bytes run, long sequence, @Nullable VerifyingKey messageKey) {}

  /** A delivery whose signature and ciphertext have been verified. */
  public static final class Opened {
    private final Peer publisher;
    private final Contents contents;

    private Opened(Peer publisher, Contents contents) {
      this.publisher = publisher;
      this.contents = contents;
    }

    public Peer publisher() {
      return publisher;
    }

    public Contents contents() {
      return contents;
    }
  }

  private final Credential credential;
  private final String recipient;
  private final Bytes offerHash;
  private final String topic;
  private final @Nullable VerifyingKey messageKey;
  private final byte[] associatedData;
  private final byte[] encapsulated;
  private final byte[] ciphertext;
  private final PeerSignature signature;

  private KeyDelivery(byte[] encoded) throws FormatException {
    WireReader reader = WireReader.object(ObjectType.KEY_DELIVERY, encoded);
    credential = Credential.read(reader);
    recipient = ControlTopics.checkClientId(reader.text8());
    offerHash = reader.id(Sha256.SIZE);
    topic = Topics.check(reader.text16());
    messageKey = readMessageKey(reader);
    associatedData = reader.consumed();
    encapsulated = reader.bytes(OfferKey.SIZE);
    ciphertext = reader.bytes(PLAINTEXT_SIZE + OfferKey.TAG_SIZE);
    signature = new PeerSignature(reader);
  }

  public static KeyDelivery parse(byte[] encoded) throws FormatException {
    return new KeyDelivery(encoded);
  }

  /**
   * Answers an offer, which the caller has authorized.
   *
   * @throws FormatException if the offer's key is unusable
   */
  public static byte[] create(
      Signer signer, VerifiedOffer verified, String topic, Contents contents)
      throws FormatException {
    Offer offer = verified.offer();
    WireWriter writer =
        signer
            .start(ObjectType.KEY_DELIVERY)
            .text8(offer.clientId())
            .bytes(offer.hash().toByteArray())
            .text16(topic);
    writeMessageKey(writer, contents.messageKey());
    byte[] plaintext =
        contents
            .key()
            .write(new WireWriter())
            .bytes(contents.run().toByteArray())
            .u64(contents.sequence())
            .toByteArray();
    return signer.finish(OfferKey.seal(offer.publicKey(), writer, plaintext));
  }

  public static void writeMessageKey(WireWriter writer, @Nullable VerifyingKey key) {
    writer.bytes16(key == null ? new byte[0] : key.toByteArray());
  }

  public static @Nullable VerifyingKey readMessageKey(WireReader reader) throws FormatException {
    byte[] key = reader.bytes16();
    return key.length == 0 ? null : VerifyingKey.of(key);
  }

  /** Verifies and decrypts it. Whether its publisher may use the topic is the caller's check. */
  public Opened open(Judge judge, OfferKey key) throws FormatException, NotAuthenticException {
    Peer publisher = signature.verify(credential, judge, "key delivery");
    WireReader reader =
        new WireReader(key.open(encapsulated, associatedData, ciphertext), "key delivery");
    return new Opened(
        publisher,
        new Contents(
            PayloadKey.read(reader), reader.id(Provenance.RUN_SIZE), reader.u64(), messageKey));
  }

  public Credential credential() {
    return credential;
  }

  /** Returns the Client Identifier in the offer that it answers. */
  public String recipient() {
    return recipient;
  }

  public Bytes offerHash() {
    return offerHash;
  }

  public String topic() {
    return topic;
  }
}

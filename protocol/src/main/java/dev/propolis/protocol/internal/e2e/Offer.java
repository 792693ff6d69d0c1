package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/**
 * A subscriber's request for the keys of some topics. Nothing in it is authentic until it is
 * verified.
 */
public final class Offer {
  public static final int MAX_SIZE = 65_535;
  public static final int MAX_FILTERS = 256;
  public static final Duration MAX_LIFETIME = Duration.ofDays(31);

  private static final Duration MAX_CLOCK_LEAD = Duration.ofHours(1);

  private final byte[] encoded;
  private final Credential credential;
  private final String clientId;
  private final Bytes publicKey;
  private final Instant issuedAt;
  private final Instant expiresAt;
  private final List<TopicFilter> filters;
  private final PeerSignature signature;

  private Offer(byte[] encoded) throws FormatException {
    this.encoded = encoded;
    WireReader reader = WireReader.object(ObjectType.OFFER, encoded);
    credential = Credential.read(reader);
    clientId = ControlTopics.checkClientId(reader.text8());
    publicKey = reader.id(OfferKey.SIZE);
    issuedAt = reader.time();
    expiresAt = reader.time();
    if (expiresAt.isAfter(issuedAt.plus(MAX_LIFETIME))) {
      throw reader.malformed("it lasts longer than " + MAX_LIFETIME.toDays() + " days");
    }
    int count = reader.u16();
    if (count < 1 || count > MAX_FILTERS) {
      throw reader.malformed("it must have 1 to " + MAX_FILTERS + " filters");
    }
    filters = reader.list(count, () -> TopicFilter.of(reader.text16()));
    signature = new PeerSignature(reader);
  }

  /** Parses an offer. The caller must not change the array after. */
  public static Offer parse(byte[] encoded) throws FormatException {
    if (encoded.length > MAX_SIZE) {
      throw new FormatException("an offer cannot be larger than " + MAX_SIZE + " bytes");
    }
    return new Offer(encoded);
  }

  /**
   * Signs an offer.
   *
   * @throws FormatException if it is beyond a limit
   */
  public static Offer create(
      Signer signer,
      String clientId,
      OfferKey key,
      Instant issuedAt,
      Instant expiresAt,
      Collection<TopicFilter> filters)
      throws FormatException {
    if (filters.size() > MAX_FILTERS) {
      throw new FormatException(
          "a client can have at most " + MAX_FILTERS + " subscriptions to e2e topics");
    }
    WireWriter writer =
        signer
            .start(ObjectType.OFFER)
            .text8(clientId)
            .bytes(key.publicKey())
            .time(issuedAt)
            .time(expiresAt)
            .u16(filters.size());
    filters.forEach(filter -> writer.text16(filter.toString()));
    return parse(signer.finish(writer));
  }

  /** Checks that the holder of its credential has signed it, for a session of its own. */
  public VerifiedOffer verify(Judge judge, Instant now)
      throws FormatException, NotAuthenticException {
    Peer owner = signature.verify(credential, judge, "offer");
    if (!Names.ownsClientId(owner.name(), clientId)) {
      throw new NotAuthenticException("the offer names another peer's Client Identifier");
    }
    if (issuedAt.isAfter(now.plus(MAX_CLOCK_LEAD))) {
      throw new NotAuthenticException("the offer is dated more than an hour ahead");
    }
    return new VerifiedOffer(
        this,
        new Peer(
            owner.name(),
            owner.key(),
            Collections.min(List.of(owner.expiresAt(), expiresAt)),
            owner.rights(),
            owner.grant()));
  }

  public boolean asksFor(String topic) {
    return filters.stream().anyMatch(filter -> filter.matches(topic));
  }

  public Credential credential() {
    return credential;
  }

  public String clientId() {
    return clientId;
  }

  public Instant issuedAt() {
    return issuedAt;
  }

  public Instant expiresAt() {
    return expiresAt;
  }

  public List<TopicFilter> filters() {
    return filters;
  }

  public Bytes hash() {
    return signature.hash();
  }

  public int size() {
    return encoded.length;
  }

  public byte[] toByteArray() {
    return encoded.clone();
  }

  Bytes publicKey() {
    return publicKey;
  }
}

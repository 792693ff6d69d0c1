package dev.propolis.protocol.internal.grant;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.TrailingSignature;
import dev.propolis.protocol.internal.crypto.Verified;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.policy.TopicStart;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A well-formed grant whose signature has not been checked. */
public final class SignedGrant {
  public static final int MAX_SIZE = 48_000;

  private static final int ALLOW_PUBLISH = 1;
  private static final int ALLOW_SUBSCRIBE = 2;
  private static final int DENY_PUBLISH = 3;
  private static final int DENY_SUBSCRIBE = 4;
  private static final int NO_RELAY = 0;
  private static final int SEALED = 1;
  private static final int E2E = 2;
  private static final int E2E_UNSIGNED = 3;

  /**
   * Added to the start of an allow-subscribe rule, this makes it a topic start. A reader that takes
   * it for a rule sees one that another covers, and that starts too late to matter.
   */
  private static final long TOPIC_START = 1L << 62;

  /** All that is not the policy, with the longest names. */
  private static final int LARGEST_FRAME = 387;

  private static final int RULE_OVERHEAD = 11;

  private final byte[] encoded;
  private final KeyCertificate certificate;
  private final Grant content;
  private final TrailingSignature signature;

  private SignedGrant(byte[] encoded) throws FormatException {
    this.encoded = encoded;
    WireReader reader = WireReader.object(ObjectType.GRANT, encoded);
    certificate = KeyCertificate.read(reader);
    content =
        new Grant(
            Names.checkReceived(reader.text8()),
            Names.checkAscii(reader.text8()),
            VerifyingKey.read(reader),
            reader.time(),
            reader.time(),
            readRelay(reader),
            readPolicy(reader));
    signature = TrailingSignature.read(reader);
  }

  public static SignedGrant parse(byte[] encoded) throws FormatException {
    if (encoded.length > MAX_SIZE) {
      throw new FormatException("a grant cannot be larger than " + MAX_SIZE + " bytes");
    }
    return new SignedGrant(encoded.clone());
  }

  /**
   * Signs a grant.
   *
   * @throws FormatException if it is too large, or a name in it is not valid
   */
  public static SignedGrant sign(CertifiedSigner signer, Grant grant) throws FormatException {
    WireWriter writer =
        signer
            .start(ObjectType.GRANT)
            .text8(Names.checkReceived(grant.principal()))
            .text8(Names.checkAscii(grant.audience()))
            .bytes(grant.publicKey().toByteArray())
            .time(grant.issuedAt())
            .time(grant.expiresAt());
    writeRelay(writer, grant.relay());
    writePolicy(writer, grant.policy());
    return parse(signer.finish(writer));
  }

  /**
   * Returns what the grant says, if {@code root} stands behind it. Expiry is the caller's check.
   */
  public Verified<Grant> verify(VerifyingKey root) throws NotAuthenticException {
    VerifyingKey signingKey = certificate.verify(root, content.expiresAt());
    return signature.verify(content, signingKey, "the grant is not signed by its certified key");
  }

  /** Returns how many bytes any grant with this policy has left for more topic starts. */
  public static int roomBeside(Policy policy) {
    int used = LARGEST_FRAME + 2 * Short.BYTES;
    used += policy.allowed().stream().mapToInt(rule -> sizeOfRule(rule.filter())).sum();
    used += policy.denied().stream().mapToInt(rule -> sizeOfRule(rule.filter())).sum();
    used += policy.topicStarts().stream().mapToInt(SignedGrant::sizeOf).sum();
    used +=
        policy.protections().stream()
            .mapToInt(each -> sizeOfRule(each.filter()) - Long.BYTES)
            .sum();
    return Math.max(0, MAX_SIZE - used);
  }

  public static int sizeOf(TopicStart start) {
    return sizeOfRule(start.filter());
  }

  public byte[] toByteArray() {
    return encoded.clone();
  }

  private static int sizeOfRule(TopicFilter filter) {
    return RULE_OVERHEAD + filter.toString().getBytes(UTF_8).length;
  }

  private static void writeRelay(WireWriter writer, @Nullable EnrolledRelay relay) {
    if (relay == null) {
      writer.u8(NO_RELAY).bytes(new byte[EnrolledRelay.KEY_SIZE]);
    } else {
      writer.u8(relay.kind().code).bytes(relay.publicKey().toByteArray());
    }
  }

  private static @Nullable EnrolledRelay readRelay(WireReader reader) throws FormatException {
    int code = reader.u8();
    byte[] key = reader.bytes(EnrolledRelay.KEY_SIZE);
    if (code == NO_RELAY && Arrays.equals(key, new byte[EnrolledRelay.KEY_SIZE])) {
      return null;
    }
    TeeKind kind = TeeKind.ofCode(code).orElseThrow(() -> reader.malformed("unknown TEE kind"));
    return new EnrolledRelay(kind, Bytes.copyOf(key));
  }

  private static void writePolicy(WireWriter writer, Policy policy) {
    writer.u16(policy.allowed().size() + policy.denied().size() + policy.topicStarts().size());
    writeRules(writer, policy.allowed(), ALLOW_PUBLISH, ALLOW_SUBSCRIBE);
    writeRules(writer, policy.denied(), DENY_PUBLISH, DENY_SUBSCRIBE);
    for (TopicStart start : policy.topicStarts()) {
      writer
          .u8(ALLOW_SUBSCRIBE)
          .time(start.since().plusMillis(TOPIC_START))
          .text16(start.filter().toString());
    }
    writer.u16(policy.protections().size());
    for (Protection protection : policy.protections()) {
      int e2e = protection.unsigned() ? E2E_UNSIGNED : E2E;
      writer
          .u8(protection.level() == ProtectionLevel.SEALED ? SEALED : e2e)
          .text16(protection.filter().toString());
    }
  }

  private static void writeRules(WireWriter writer, List<Rule> rules, int publish, int subscribe) {
    for (Rule rule : rules) {
      writer
          .u8(rule.action() == Action.PUBLISH ? publish : subscribe)
          .time(rule.since())
          .text16(rule.filter().toString());
    }
  }

  private static Policy readPolicy(WireReader reader) throws FormatException {
    List<Rule> allowed = new ArrayList<>();
    List<Rule> denied = new ArrayList<>();
    List<TopicStart> starts = new ArrayList<>();
    for (int left = reader.u16(); left > 0; left--) {
      int kind = reader.u8();
      Instant since = reader.time();
      TopicFilter filter = TopicFilter.of(reader.text16());
      switch (kind) {
        case ALLOW_PUBLISH -> allowed.add(new Rule(Action.PUBLISH, filter, since));
        case ALLOW_SUBSCRIBE -> {
          if (since.toEpochMilli() < TOPIC_START) {
            allowed.add(new Rule(Action.SUBSCRIBE, filter, since));
          } else {
            starts.add(new TopicStart(filter, since.minusMillis(TOPIC_START)));
          }
        }
        case DENY_PUBLISH -> denied.add(new Rule(Action.PUBLISH, filter, since));
        case DENY_SUBSCRIBE -> denied.add(new Rule(Action.SUBSCRIBE, filter, since));
        default -> throw reader.malformed("unknown rule kind");
      }
    }
    List<Protection> protections = new ArrayList<>();
    for (int left = reader.u16(); left > 0; left--) {
      int code = reader.u8();
      ProtectionLevel level =
          switch (code) {
            case SEALED -> ProtectionLevel.SEALED;
            case E2E, E2E_UNSIGNED -> ProtectionLevel.E2E;
            default -> throw reader.malformed("unknown protection level");
          };
      protections.add(new Protection(TopicFilter.of(reader.text16()), level, code == E2E_UNSIGNED));
    }
    return new Policy(allowed, denied, protections).withTopicStarts(starts);
  }
}

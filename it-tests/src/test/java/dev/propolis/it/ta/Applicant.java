package dev.propolis.it.ta;

import static dev.propolis.it.ta.Authority.EXPIRY;
import static dev.propolis.it.ta.Authority.NOW;

import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.grant.EnrolledRelay;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.grant.SignedGrant;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.policy.Policy;
import dev.propolis.protocol.internal.policy.Protection;
import dev.propolis.protocol.internal.policy.Rule;
import dev.propolis.protocol.internal.policy.TopicFilter;
import dev.propolis.protocol.internal.policy.TopicStart;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Builds a client and its grant. Unless told otherwise, {@code ward/#} is sealed. */
final class Applicant {
  private final String name;
  private final SigningKey key = SigningKey.generate();
  private final List<Rule> allowed = new ArrayList<>();
  private final List<Rule> denied = new ArrayList<>();
  private final List<Protection> protections = new ArrayList<>();
  private final List<TopicStart> starts = new ArrayList<>();
  private final Bytes sealTo;
  private Authority authority;
  private EnrolledRelay relay;
  private Instant issuedAt = NOW;
  private Instant expiresAt = EXPIRY;

  Applicant(String name, Authority authority, Bytes relayKey) throws FormatException {
    this.name = name;
    this.authority = authority;
    sealTo = relayKey;
    relay = new EnrolledRelay(TeeKind.OPTEE, relayKey);
    protections.add(new Protection(TopicFilter.of("ward/#"), ProtectionLevel.SEALED));
  }

  Applicant publishing(String filter) throws FormatException {
    allowed.add(new Rule(Action.PUBLISH, TopicFilter.of(filter)));
    return this;
  }

  Applicant subscribing(String filter) throws FormatException {
    return subscribing(filter, Instant.EPOCH);
  }

  Applicant subscribing(String filter, Instant since) throws FormatException {
    allowed.add(new Rule(Action.SUBSCRIBE, TopicFilter.of(filter), since));
    return this;
  }

  Applicant topicStart(String filter, Instant since) throws FormatException {
    starts.add(new TopicStart(TopicFilter.of(filter), since));
    return this;
  }

  Applicant denied(Action action, String filter) throws FormatException {
    denied.add(new Rule(action, TopicFilter.of(filter)));
    return this;
  }

  Applicant protecting(String filter, ProtectionLevel level) throws FormatException {
    protections.add(new Protection(TopicFilter.of(filter), level));
    return this;
  }

  Applicant from(Instant issuedAt) {
    this.issuedAt = issuedAt;
    return this;
  }

  Applicant until(Instant expiresAt) {
    this.expiresAt = expiresAt;
    return this;
  }

  Applicant signedBy(Authority authority) {
    this.authority = authority;
    return this;
  }

  /** Changes only what the grant says: the secret is still sealed to the relay under test. */
  Applicant naming(EnrolledRelay relay) {
    this.relay = relay;
    return this;
  }

  SignedGrant grant() throws FormatException {
    Policy policy = new Policy(allowed, denied, protections).withTopicStarts(starts);
    return SignedGrant.sign(
        authority.signer(),
        new Grant(name, "broker", key.verifyingKey(), issuedAt, expiresAt, relay, policy));
  }

  /** Pads the grant to {@code size} bytes with a rule for a topic that no test uses. */
  Applicant paddedTo(int size) throws FormatException {
    int ruleOverhead = 11;
    return subscribing("x".repeat(size - grant().toByteArray().length - ruleOverhead));
  }

  Client build() throws FormatException {
    return new Client(name, key, grant(), sealTo);
  }
}

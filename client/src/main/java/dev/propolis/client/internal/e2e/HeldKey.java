package dev.propolis.client.internal.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.propolis.client.internal.credentials.Credentials;
import dev.propolis.client.internal.replay.Subscriptions;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.e2e.Credential;
import dev.propolis.protocol.internal.e2e.E2eRecord;
import dev.propolis.protocol.internal.e2e.KeyDelivery;
import dev.propolis.protocol.internal.e2e.PayloadKey;
import dev.propolis.protocol.internal.e2e.Peer;
import dev.propolis.protocol.internal.e2e.VerifiedRoots;
import dev.propolis.protocol.internal.policy.Action;
import dev.propolis.protocol.internal.sealed.Content;
import dev.propolis.protocol.internal.sealed.EnvelopeOpener;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A chain that a subscriber has been given a step of. Not thread-safe. */
@SuppressWarnings("ReferenceEquality") // Each answer of the server is its own Credentials instance.
final class HeldKey {
  private static final int FIXED_SIZE = 256;

  final String origin;
  final String topic;
  final Credential credential;
  final KeyDelivery.Contents contents;

  /** About what it takes to store. Its publisher chooses the topic and the credential. */
  final long size;

  /** When both the publisher's right and ours had begun. */
  final Instant notBefore;

  Instant keepUntil;
  private PayloadKey latest;
  private EnvelopeOpener opener;
  private @Nullable Credentials judgedUnder;
  private @Nullable Peer allowedPublisher;

  HeldKey(
      String origin,
      String topic,
      Credential credential,
      KeyDelivery.Contents contents,
      Instant notBefore,
      Instant keepUntil) {
    this.notBefore = notBefore;
    this.origin = origin;
    this.topic = topic;
    this.credential = credential;
    this.contents = contents;
    this.keepUntil = keepUntil;
    size =
        (long) FIXED_SIZE
            + topic.getBytes(UTF_8).length
            + credential.encoded().toByteArray().length;
    latest = contents.key();
    opener = new EnvelopeOpener(latest.secret());
  }

  /** Notes that the publisher has just been found to be allowed. */
  void allow(Peer publisher, Credentials credentials) {
    allowedPublisher = publisher;
    judgedUnder = credentials;
  }

  /** Call it once a record has opened. */
  Peer publisher() {
    return requireNonNull(allowedPublisher);
  }

  /** Returns the content of a record in this chain, from the step that we were given on. */
  Content open(E2eRecord record, Credentials credentials, VerifiedRoots roots)
      throws NotAuthenticException, FormatException {
    if (judgedUnder != credentials) {
      Peer publisher = credentials.peers().judge().judge(credential);
      allowedPublisher = publisher.may(Action.PUBLISH, topic) ? publisher : null;
      judgedUnder = credentials;
    }
    if (allowedPublisher == null) {
      throw new NotAuthenticException(origin + " may no longer publish there");
    }
    if (record.provenance().sentAt().isAfter(allowedPublisher.expiresAt())) {
      throw new NotAuthenticException(
          "it was sent after the credential of " + origin + " had expired");
    }
    if (record.provenance().sentAt().plus(Subscriptions.CLOCK_ERROR).isBefore(notBefore)) {
      throw new NotAuthenticException(
          "it is dated before the right of " + origin + " or ours began");
    }
    if (contents.messageKey() == null && credentials.grant().policy().demandsSignatures(topic)) {
      throw new NotAuthenticException("it is unsigned, and the topic needs signatures");
    }
    if (record.step() == latest.step()) {
      return record.open(topic, opener, contents.messageKey(), roots);
    }
    PayloadKey step = (record.step() > latest.step() ? latest : contents.key()).at(record.step());
    EnvelopeOpener stepOpener = new EnvelopeOpener(step.secret());
    Content content = record.open(topic, stepOpener, contents.messageKey(), roots);
    latest = step;
    opener = stepOpener;
    return content;
  }
}

package dev.propolis.it.ta;

import static java.util.Objects.requireNonNull;

import dev.propolis.engine.StreamIdentity;
import dev.propolis.engine.ThrowawayRoot;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.query.Query;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.ViolationException;
import dev.propolis.query.internal.ManifestSigner;
import dev.propolis.query.internal.manifest.Deployment;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A query as the authorization server would deploy it. Its sources' ids follow their names. */
final class SignedQuery {
  static final ThrowawayRoot ROOT = fixedRoot();
  static final String NAME = "summary";
  static final String OUTPUT_TOPIC = "results/summary";
  static final Instant DEPLOYED_AT = Instant.ofEpochMilli(10);

  // Opening an instance takes a second in QEMU, so each device makes one identity.
  private static final Map<Tee, StreamIdentity> IDENTITIES = new HashMap<>();

  final StreamIdentity identity;
  final byte[] encoded;
  final Manifest manifest;
  final List<byte[]> memberships = new ArrayList<>();
  private Membership newest;

  SignedQuery(Tee tee, String sql, String... principals) throws Exception {
    this(tee, sql, 0, Duration.ZERO, principals);
  }

  SignedQuery(Tee tee, String sql, int minimum, Duration silence, String... principals)
      throws Exception {
    if (!IDENTITIES.containsKey(tee)) {
      IDENTITIES.put(tee, StreamIdentity.create(tee.context, ROOT.rootKey()));
    }
    identity = requireNonNull(IDENTITIES.get(tee));
    Deployment deployment =
        new Deployment(
            NAME, ThrowawayRoot.AUDIENCE, identity.publicKey(), OUTPUT_TOPIC, minimum, silence);
    encoded = ManifestSigner.sign(ROOT.signer(), Query.parse(sql), deployment, DEPLOYED_AT);
    manifest = Manifest.read(encoded);
    newest = Membership.first(manifest, 0, onEveryStream(manifest, principals), Instant.now());
    if (manifest.program().table().isEmpty()) {
      memberships.add(newest.sign(ROOT.signer()));
    }
  }

  /**
   * Signs and returns a version with these rows, given by column. A query with a table has none
   * before.
   */
  byte[] changeTable(Map<String, List<String>> columns) throws FormatException {
    return changeTable(columns, Instant.now());
  }

  byte[] changeTable(Map<String, List<String>> columns, Instant issuedAt) throws FormatException {
    Membership version =
        memberships.isEmpty()
            ? newest
            : newest.next(
                0,
                List.of(newest.sources().stream().map(Membership.Source::principal).toList()),
                issuedAt);
    newest =
        version.withTable(
            manifest.program().table().orElseThrow().encode(columns), identity.publicKey());
    memberships.add(newest.sign(ROOT.signer()));
    return memberships.get(memberships.size() - 1);
  }

  /** One that was deployed earlier. */
  SignedQuery(StreamIdentity identity, byte[] encoded, byte[] membership) throws FormatException {
    this.identity = identity;
    this.encoded = encoded;
    manifest = Manifest.read(encoded);
    newest = Membership.read(membership);
    memberships.add(membership);
  }

  /** Signs and returns the next version. */
  byte[] changeSources(long from, String... principals) throws FormatException {
    newest = newest.next(from, onEveryStream(manifest, principals), Instant.now());
    byte[] signed = newest.sign(ROOT.signer());
    memberships.add(signed);
    return signed;
  }

  byte[] grantAt(Instant time) throws FormatException {
    return ROOT.grant(NAME, ThrowawayRoot.AUDIENCE, identity.publicKey(), OUTPUT_TOPIC, time);
  }

  byte[] grant() throws FormatException {
    return grantAt(Instant.now());
  }

  ResultVerifier.Builder consumer() {
    return ResultVerifier.builder(
            ROOT.rootKey().toByteArray(),
            encoded,
            after -> memberships.subList(after, memberships.size()))
        .withoutClock();
  }

  ResultVerifier verifier() throws ViolationException {
    return consumer().build();
  }

  private static List<List<String>> onEveryStream(Manifest manifest, String... principals) {
    return Collections.nCopies(manifest.program().streams().size(), List.of(principals));
  }

  /** {@link StoredSnapshotIT} has state that was sealed under it. */
  private static ThrowawayRoot fixedRoot() {
    try {
      return new ThrowawayRoot(SigningKey.fromSeed(new byte[32]));
    } catch (FormatException e) {
      throw new IllegalStateException(e);
    }
  }
}

package dev.propolis.query.internal.manifest;

import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.TrailingSignature;
import dev.propolis.protocol.internal.crypto.Verified;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.CertifiedSigner;
import dev.propolis.protocol.internal.grant.KeyCertificate;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * A query's sources, for the windows that start at the event time {@code from} or later.
 *
 * @param nextId above every id in this and all earlier versions
 */
public record Membership(
    Bytes manifestHash,
    Instant issuedAt,
    int version,
    long from,
    int nextId,
    List<Source> sources) {
  public static final int MAX_SOURCES = 4096;

  /** A principal that sends one stream, which is named by its node. */
  public record Source(int id, int stream, String principal) {}

  /** Returns version 1. {@code principals} has those of each stream, in the manifest's order. */
  public static Membership first(
      Manifest manifest, long from, List<? extends Collection<String>> principals, Instant now) {
    return new Membership(manifest.hash(), now, 0, 0, 0, List.of()).next(from, principals, now);
  }

  /** Returns the next version, in which the sources that stay keep their ids. */
  public Membership next(long newFrom, List<? extends Collection<String>> principals, Instant now) {
    List<SortedSet<String>> joining =
        principals.stream().<SortedSet<String>>map(TreeSet::new).toList();
    List<Source> all = new ArrayList<>();
    for (Source source : sources) {
      if (joining.get(source.stream).remove(source.principal)) {
        all.add(source);
      }
    }
    int id = nextId;
    for (int stream = 0; stream < joining.size(); stream++) {
      for (String principal : joining.get(stream)) {
        all.add(new Source(id++, stream, principal));
      }
    }
    return new Membership(manifestHash, now, version + 1, newFrom, id, List.copyOf(all));
  }

  public byte[] sign(CertifiedSigner signer) throws FormatException {
    if (sources.size() > MAX_SOURCES) {
      throw new FormatException("a query has at most " + MAX_SOURCES + " sources");
    }
    WireWriter writer =
        signer
            .start(ObjectType.MEMBERSHIP)
            .time(issuedAt)
            .bytes(manifestHash.toByteArray())
            .u32(version)
            .u64(from)
            .u32(nextId)
            .u16(sources.size());
    sources.forEach(source -> writer.u32(source.id).u8(source.stream).text8(source.principal));
    return signer.finish(writer);
  }

  /** Returns the membership, if it is for that manifest and {@code root} vouches for its signer. */
  public static Verified<Membership> verify(
      byte[] encoded, VerifyingKey root, Verified<Manifest> manifest)
      throws FormatException, NotAuthenticException {
    WireReader reader = WireReader.object(ObjectType.MEMBERSHIP, encoded);
    KeyCertificate certificate = KeyCertificate.read(reader);
    Membership membership = readBody(reader);
    Verified<Membership> verified =
        TrailingSignature.read(reader)
            .verify(
                membership,
                certificate.verify(root, membership.issuedAt),
                "the membership's signature is wrong");
    if (!membership.manifestHash.equals(manifest.get().hash())) {
      throw new NotAuthenticException("the membership is for another manifest");
    }
    return verified;
  }

  /** Checks no signature: for its signer, and for the control plane, which the TA checks. */
  public static Membership read(byte[] encoded) throws FormatException {
    WireReader reader = WireReader.object(ObjectType.MEMBERSHIP, encoded);
    KeyCertificate.read(reader);
    Membership membership = readBody(reader);
    TrailingSignature.read(reader);
    return membership;
  }

  private static Membership readBody(WireReader reader) throws FormatException {
    Instant issuedAt = reader.time();
    Bytes manifestHash = Bytes.copyOf(reader.bytes(32));
    int version = reader.u31();
    long from = reader.u64();
    int nextId = reader.u31();
    List<Source> sources =
        reader.list(
            reader.u16(),
            () -> new Source(reader.u31(), reader.u8(), Names.checkReceived(reader.text8())));
    return new Membership(manifestHash, issuedAt, version, from, nextId, sources);
  }
}

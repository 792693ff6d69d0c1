package dev.propolis.query.internal.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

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
 * @param table the sealed rows of the query's lookup table, or nothing if it has none
 */
public record Membership(
    Bytes manifestHash,
    Instant issuedAt,
    int version,
    long from,
    int nextId,
    List<Source> sources,
    Bytes table) {
  public static final int MAX_SOURCES = 4096;

  /**
   * What the TA takes of sources and table, beside the largest manifest. The sources alone always
   * fit.
   */
  public static final int MAX_CONTENT_BYTES = MAX_SOURCES * Source.MAX_BYTES;

  private static final Bytes NO_TABLE = Bytes.copyOf(new byte[0]);

  /** A principal that sends one stream, which is named by its node. */
  public record Source(int id, int stream, String principal) {
    private static final int FIXED_BYTES = 6;
    private static final int MAX_BYTES = FIXED_BYTES + 64;

    private int bytes() {
      return FIXED_BYTES + principal.getBytes(UTF_8).length;
    }
  }

  /** Returns version 1. {@code principals} has those of each stream, in the manifest's order. */
  public static Membership first(
      Manifest manifest, long from, List<? extends Collection<String>> principals, Instant now) {
    return new Membership(manifest.hash(), now, 0, 0, 0, List.of(), NO_TABLE)
        .next(from, principals, now);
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
    return new Membership(manifestHash, now, version + 1, newFrom, id, List.copyOf(all), table);
  }

  /** Returns this with these rows of its lookup table, which only that TA can read. */
  public Membership withTable(Bytes rows, VerifyingKey taKey) throws FormatException {
    return new Membership(
        manifestHash, issuedAt, version, from, nextId, sources, LookupTable.seal(rows, taKey));
  }

  /** Returns this without the last sources, for which there is no place. */
  public Membership capped() {
    int count = 0;
    for (int bytes = table.length(); count < Math.min(sources.size(), MAX_SOURCES); count++) {
      bytes += sources.get(count).bytes();
      if (bytes > MAX_CONTENT_BYTES) {
        break;
      }
    }
    return new Membership(
        manifestHash, issuedAt, version, from, nextId, sources.subList(0, count), table);
  }

  public byte[] sign(CertifiedSigner signer) throws FormatException {
    if (sources.size() > MAX_SOURCES) {
      throw new FormatException("a query has at most " + MAX_SOURCES + " sources");
    } else if (capped().sources.size() < sources.size()) {
      throw new FormatException("the table does not fit beside the names of so many sources");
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
    return signer.finish(table.length() == 0 ? writer : writer.bytes32(table.toByteArray()));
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
    Bytes manifestHash = reader.id(32);
    int version = reader.u31();
    long from = reader.u64();
    int nextId = reader.u31();
    List<Source> sources =
        reader.list(
            reader.u16(),
            () -> new Source(reader.u31(), reader.u8(), Names.checkReceived(reader.text8())));
    Bytes table =
        reader.remaining() > VerifyingKey.SIGNATURE_SIZE
            ? Bytes.copyOf(reader.bytes32())
            : NO_TABLE;
    return new Membership(manifestHash, issuedAt, version, from, nextId, sources, table);
  }
}

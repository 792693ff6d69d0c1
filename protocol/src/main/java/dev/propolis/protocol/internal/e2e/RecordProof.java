package dev.propolis.protocol.internal.e2e;

import dev.propolis.protocol.internal.crypto.Sha256;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.ObjectType;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * What ends a signed record: its path to the root of a hash tree, and the signature of that root.
 * Records that wait together can share one signature, and each still verifies alone.
 */
final class RecordProof {
  private static final int MAX_DEPTH = 8;

  /** The sides, the depth and the signature. */
  private static final int FIXED_SIZE = 2 + VerifyingKey.SIGNATURE_SIZE;

  // RFC 9162 section 2.1.1: these keep a leaf from passing for a node.
  private static final int LEAF = 0;
  private static final int NODE = 1;

  private final List<byte[]> siblings = new ArrayList<>();

  /** From the lowest bit up, whether each sibling stands on the left. */
  private int sides;

  private byte[] signature = new byte[0];

  private RecordProof() {}

  /** Reads the proof at the end of a record. */
  static RecordProof read(byte[] record) throws FormatException {
    int depth =
        record.length < FIXED_SIZE ? 0 : Byte.toUnsignedInt(record[record.length - FIXED_SIZE + 1]);
    WireReader reader = new WireReader(record, "envelope");
    if (depth > MAX_DEPTH) {
      throw reader.malformed("its signature covers too many records");
    }
    reader.skip(record.length - FIXED_SIZE - depth * Sha256.SIZE);
    RecordProof proof = new RecordProof();
    while (proof.siblings.size() < depth) {
      proof.siblings.add(reader.bytes(Sha256.SIZE));
    }
    proof.sides = reader.u8();
    if (proof.sides >> reader.u8() != 0) {
      throw reader.malformed("unknown flag");
    }
    proof.signature = reader.rest();
    return proof;
  }

  /** Returns a proof for each of 1 to 256 leaves. */
  static List<RecordProof> sign(SigningKey key, List<byte[]> leaves) {
    if (leaves.isEmpty() || leaves.size() > 1 << MAX_DEPTH) {
      throw new IllegalArgumentException("one signature covers 1 to 256 records");
    }
    List<RecordProof> proofs = leaves.stream().map(leaf -> new RecordProof()).toList();
    byte[] signature = key.sign(signedForm(grow(leaves, proofs)));
    proofs.forEach(proof -> proof.signature = signature);
    return proofs;
  }

  static byte[] leaf(String topic, Envelope envelope) {
    return Sha256.of(new WireWriter().u8(LEAF).text16(topic).bytes(envelope.head()).toByteArray());
  }

  boolean proves(byte[] leaf, VerifyingKey key, VerifiedRoots roots) {
    byte[] hash = leaf;
    for (int i = 0; i < siblings.size(); i++) {
      hash = (sides >> i & 1) == 0 ? node(hash, siblings.get(i)) : node(siblings.get(i), hash);
    }
    return roots.verifies(key, signedForm(hash), signature);
  }

  int size() {
    return FIXED_SIZE + siblings.size() * Sha256.SIZE;
  }

  byte[] behind(byte[] envelope) {
    ByteBuffer record = ByteBuffer.allocate(envelope.length + size()).put(envelope);
    siblings.forEach(record::put);
    return record.put((byte) sides).put((byte) siblings.size()).put(signature).array();
  }

  /** Returns the root over the leaves, having led each one's proof up to it. */
  private static byte[] grow(List<byte[]> leaves, List<RecordProof> proofs) {
    int count = leaves.size();
    if (count == 1) {
      return leaves.get(0);
    }
    int half = (count + 1) / 2;
    byte[] left = grow(leaves.subList(0, half), proofs.subList(0, half));
    byte[] right = grow(leaves.subList(half, count), proofs.subList(half, count));
    proofs.subList(0, half).forEach(proof -> proof.siblings.add(right));
    for (RecordProof proof : proofs.subList(half, count)) {
      proof.sides |= 1 << proof.siblings.size();
      proof.siblings.add(left);
    }
    return node(left, right);
  }

  private static byte[] node(byte[] left, byte[] right) {
    return Sha256.of(new WireWriter().u8(NODE).bytes(left).bytes(right).toByteArray());
  }

  private static byte[] signedForm(byte[] root) {
    return WireWriter.object(ObjectType.ENVELOPE).bytes(root).toByteArray();
  }
}

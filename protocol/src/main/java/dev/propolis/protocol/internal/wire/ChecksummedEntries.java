package dev.propolis.protocol.internal.wire;

import java.util.Optional;
import java.util.zip.CRC32;

/** The entries of a file that is appended to: each a bytes32, and then its CRC-32 as a u64. */
public final class ChecksummedEntries {
  private ChecksummedEntries() {}

  public static byte[] frame(WireWriter entry) {
    byte[] bytes = entry.toByteArray();
    return new WireWriter().bytes32(bytes).u64(checksumOf(bytes)).toByteArray();
  }

  /** Returns the next entry, or nothing if the file ends within it. */
  public static Optional<byte[]> next(WireReader file) throws FormatException {
    byte[] entry;
    long checksum;
    try {
      entry = file.bytes32();
      checksum = file.u64();
    } catch (FormatException cutShort) {
      return Optional.empty();
    }
    if (checksum != checksumOf(entry)) {
      throw file.malformed("an entry is damaged");
    }
    return Optional.of(entry);
  }

  private static long checksumOf(byte[] entry) {
    CRC32 checksum = new CRC32();
    checksum.update(entry);
    return checksum.getValue();
  }
}

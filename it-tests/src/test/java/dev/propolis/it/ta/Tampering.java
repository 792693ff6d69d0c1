package dev.propolis.it.ta;

import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** What a hostile host does to bytes. Nothing here changes its argument. */
final class Tampering {
  /** Every encoding of an X25519 key of low order, without the ignored top bit. */
  static final List<String> LOW_ORDER_X25519_KEYS =
      List.of(
          "00".repeat(32),
          "01" + "00".repeat(31),
          "e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800",
          "5f9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f1157",
          "ec" + "ff".repeat(30) + "7f",
          "ed" + "ff".repeat(30) + "7f",
          "ee" + "ff".repeat(30) + "7f");

  static final String ED25519_KEY_OFF_THE_CURVE = "02" + "00".repeat(31);

  private Tampering() {}

  static byte[] hex(String hex) {
    return HexFormat.of().parseHex(hex);
  }

  static byte[] concat(byte[]... parts) {
    WireWriter writer = new WireWriter();
    Arrays.stream(parts).forEach(writer::bytes);
    return writer.toByteArray();
  }

  /** Flips the lowest bit of a byte. A negative offset counts from the end. */
  static byte[] flip(byte[] original, int offset) {
    byte[] changed = original.clone();
    changed[Math.floorMod(offset, changed.length)] ^= 1;
    return changed;
  }

  /** A negative offset counts from the end. */
  static byte[] overwrite(byte[] original, int offset, byte[] replacement) {
    byte[] changed = original.clone();
    System.arraycopy(
        replacement, 0, changed, Math.floorMod(offset, changed.length), replacement.length);
    return changed;
  }

  /** Replaces the signature that ends an object. */
  static byte[] resign(byte[] object, SigningKey key) {
    byte[] unsigned = Arrays.copyOf(object, object.length - VerifyingKey.SIGNATURE_SIZE);
    return key.finish(new WireWriter().bytes(unsigned));
  }
}

package dev.propolis.tools.internal.stack.demo;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How a WFDB signal file stores its samples. Each format's lowest value marks an invalid sample.
 */
enum WfdbFormat {
  LITTLE_ENDIAN("16", 16),
  BIG_ENDIAN("61", 16),
  OFFSET_BYTE("80", 8),
  OFFSET_WORD("160", 16),
  PACKED("212", 12);

  private final String code;
  private final int bits;

  WfdbFormat(String code, int bits) {
    this.code = code;
    this.bits = bits;
  }

  static Optional<WfdbFormat> of(String code) {
    return Stream.of(values()).filter(format -> format.code.equals(code)).findFirst();
  }

  static String codes() {
    return Stream.of(values()).map(format -> format.code).collect(Collectors.joining(", "));
  }

  int invalid() {
    return -(1 << (bits - 1));
  }

  int samplesIn(int bytes) {
    return (int) ((long) bytes * Byte.SIZE / bits);
  }

  /** {@code data} is in big-endian order. */
  int sample(ByteBuffer data, int index) {
    return switch (this) {
      case LITTLE_ENDIAN -> Short.reverseBytes(data.getShort(2 * index));
      case BIG_ENDIAN -> data.getShort(2 * index);
      case OFFSET_BYTE -> Byte.toUnsignedInt(data.get(index)) + invalid();
      case OFFSET_WORD ->
          Short.toUnsignedInt(Short.reverseBytes(data.getShort(2 * index))) + invalid();
      case PACKED -> unpack(data, index);
    };
  }

  /** The middle byte of each three holds the high nibbles: the first sample's is its low half. */
  private static int unpack(ByteBuffer data, int index) {
    int start = index / 2 * 3;
    int nibbles = data.get(start + 1);
    int value =
        index % 2 == 0
            ? ((nibbles & 0x0F) << 8) | (data.get(start) & 0xFF)
            : ((nibbles & 0xF0) << 4) | (data.get(start + 2) & 0xFF);
    return (value << 20) >> 20;
  }
}

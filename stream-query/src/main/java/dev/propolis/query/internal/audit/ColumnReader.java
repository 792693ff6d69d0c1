package dev.propolis.query.internal.audit;

import dev.propolis.protocol.internal.wire.FormatException;
import java.util.Arrays;

/** Reads the Huffman-coded columns of a log segment, one after the other. */
final class ColumnReader {
  private static final int SYMBOLS = 76;
  private static final int LITERALS = 16;
  private static final int SYMBOL_OVER_BITS = 11;
  private static final int MAX_CODE_LENGTH = 31;

  private final byte[] input;
  private long position;

  ColumnReader(byte[] input) {
    this.input = input;
  }

  long[] read(int count, boolean differences) throws FormatException {
    long[] values = new long[count];
    if (count == 0) {
      return values;
    }
    int[] ofLength = new int[MAX_CODE_LENGTH + 1];
    int[] symbols = readCode(ofLength);
    long previous = 0;
    for (int i = 0; i < count; i++) {
      int symbol = symbols.length == 1 ? symbols[0] : symbols[rank(ofLength)];
      int low = symbol - SYMBOL_OVER_BITS - 1;
      long stored = symbol < LITERALS ? symbol : 1L << low | bits(low);
      previous = differences ? previous + ((stored >>> 1) ^ -(stored & 1)) : stored;
      values[i] = previous;
    }
    return values;
  }

  void end() throws FormatException {
    if (bits((int) (-position & 7)) != 0 || position != input.length * 8L) {
      throw malformed("bits are left over");
    }
  }

  /** Returns the symbols in the order of their codes, and counts the codes of each length. */
  private int[] readCode(int[] ofLength) throws FormatException {
    int[] entries = new int[(int) bits(7)];
    long room = 1L << MAX_CODE_LENGTH;
    int previous = -1;
    for (int i = 0; i < entries.length; i++) {
      int symbol = (int) bits(7);
      int length = (int) bits(5);
      if (symbol <= previous || symbol >= SYMBOLS) {
        throw malformed("a column's symbols are out of order or range");
      }
      previous = symbol;
      ofLength[length]++;
      room -= 1L << (MAX_CODE_LENGTH - length);
      entries[i] = length * SYMBOLS + symbol;
    }
    // A lone symbol of length 0 fills the room too, and beside others it overfills it.
    if (room != 0) {
      throw malformed("a column's code is not complete");
    }
    Arrays.sort(entries);
    Arrays.setAll(entries, i -> entries[i] % SYMBOLS);
    return entries;
  }

  /** The code is complete, so one of the lengths ends the loop. */
  private int rank(int[] ofLength) throws FormatException {
    long beyond = 0;
    int shorter = 0;
    for (int length = 1; ; length++) {
      beyond = beyond << 1 | bit();
      if (beyond < ofLength[length]) {
        return shorter + (int) beyond;
      }
      beyond -= ofLength[length];
      shorter += ofLength[length];
    }
  }

  private long bits(int count) throws FormatException {
    long value = 0;
    for (int i = 0; i < count; i++) {
      value = value << 1 | bit();
    }
    return value;
  }

  private int bit() throws FormatException {
    if (position >>> 3 >= input.length) {
      throw malformed("it is cut short");
    }
    int bit = input[(int) (position >>> 3)] >> (7 - (int) (position & 7)) & 1;
    position++;
    return bit;
  }

  private static FormatException malformed(String cause) {
    return new FormatException("malformed log segment: " + cause);
  }
}

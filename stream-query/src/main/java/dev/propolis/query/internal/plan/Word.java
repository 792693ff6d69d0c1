package dev.propolis.query.internal.plan;

import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.query.internal.manifest.Cells;
import dev.propolis.query.internal.manifest.Opcode;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * An expression in the TA's terms, which gives one 64-bit word from the words of a row.
 *
 * @param immediate a constant's value, or the first word that it reads from the row
 * @param argument what follows that word's number in the code
 */
record Word(Opcode opcode, long immediate, Bytes argument, List<Word> operands, int size) {
  private static final int MAX_SIZE = 1000;
  private static final int MAX_STACK = 16;
  private static final Bytes NONE = Bytes.copyOf(new byte[0]);

  static Word at(int index) {
    return reading(Opcode.WORD, index);
  }

  static Word reading(Opcode opcode, int first) {
    return new Word(opcode, first, NONE, List.of(), 1);
  }

  static Word like(int first, int words, byte[] pattern) {
    byte[] argument = new WireWriter().u8(words).bytes16(pattern).toByteArray();
    return new Word(Opcode.LIKE, first, Bytes.copyOf(argument), List.of(), 1);
  }

  static Word constant(long value) {
    return new Word(Opcode.CONSTANT, value, NONE, List.of(), 1);
  }

  static Word ofDouble(double value) {
    return constant(Cells.ofDouble(value));
  }

  static Word of(Opcode opcode, Word... operands) {
    int size = 1 + Arrays.stream(operands).mapToInt(Word::size).sum();
    if (size > MAX_SIZE) {
      throw new IllegalArgumentException(
          "an expression grows beyond " + MAX_SIZE + " terms across the stages");
    }
    return new Word(opcode, 0, NONE, List.of(operands), size);
  }

  /** Returns the words from {@code from} up to but not including {@code until}. */
  static List<Word> range(int from, int until) {
    return IntStream.range(from, until).mapToObj(Word::at).toList();
  }

  boolean isConstant() {
    return opcode == Opcode.CONSTANT;
  }

  byte[] code() {
    WireWriter code = new WireWriter();
    write(code, 0);
    return code.toByteArray();
  }

  private void write(WireWriter code, int below) {
    if (below >= MAX_STACK) {
      throw new IllegalArgumentException(
          "an expression holds more than " + MAX_STACK + " values at once; nest it less");
    }
    for (int i = 0; i < operands.size(); i++) {
      operands.get(i).write(code, below + i);
    }
    code.u8(opcode.code());
    if (isConstant()) {
      code.i64(immediate);
    } else if (operands.isEmpty()) {
      code.u8((int) immediate).bytes(argument.toByteArray());
    }
  }
}

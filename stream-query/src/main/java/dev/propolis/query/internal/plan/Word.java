package dev.propolis.query.internal.plan;

import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.query.internal.manifest.Opcode;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** An expression in the TA's terms, which gives one 64-bit word from the words of a row. */
record Word(Opcode opcode, long immediate, List<Word> operands, int size) {
  private static final int MAX_SIZE = 1000;
  private static final int MAX_STACK = 16;

  static Word at(int index) {
    return new Word(Opcode.WORD, index, List.of(), 1);
  }

  static Word constant(long value) {
    return new Word(Opcode.CONSTANT, value, List.of(), 1);
  }

  static Word of(Opcode opcode, Word... operands) {
    int size = 1 + Arrays.stream(operands).mapToInt(Word::size).sum();
    if (size > MAX_SIZE) {
      throw new IllegalArgumentException(
          "an expression grows beyond " + MAX_SIZE + " terms across the stages");
    }
    return new Word(opcode, 0, List.of(operands), size);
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
    if (opcode == Opcode.WORD) {
      code.u8((int) immediate);
    } else if (isConstant()) {
      code.i64(immediate);
    }
  }
}

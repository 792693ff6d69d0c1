package dev.propolis.query.internal.plan;

import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.manifest.Cells;
import dev.propolis.query.internal.manifest.Opcode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A relation's rows as expressions over a node's words. Projections thus cost no step until a
 * primitive needs its input laid out.
 *
 * @param columns each column's words; none for a column that nothing needs
 */
record View(int node, List<List<Word>> columns) {
  private static final Word ALWAYS = Word.constant(1);

  View on(int otherNode) {
    return new View(otherNode, columns);
  }

  /** Returns the words of all of these values, one after the other. */
  List<Word> words(List<Scalar> values) {
    return values.stream().flatMap(value -> words(value).stream()).toList();
  }

  List<Word> words(Scalar value) {
    return words(value, Cells.words(value.type()));
  }

  /** Returns {@code count} words: a shorter text is padded. */
  List<Word> words(Scalar value, int count) {
    List<Word> words = new ArrayList<>();
    if (value instanceof Scalar.Field field) {
      words.addAll(columns.get(field.index()));
    } else if (value instanceof Scalar.Text text) {
      Arrays.stream(Cells.ofText(text.value())).mapToObj(Word::constant).forEach(words::add);
    } else {
      words.add(number(value));
    }
    while (words.size() < count) {
      words.add(Word.constant(Cells.PADDING));
    }
    return words;
  }

  Word number(Scalar value) {
    return number(value, ALWAYS);
  }

  /** The TA computes every operand, so a divisor is replaced by 1 where its value is not used. */
  private Word number(Scalar value, Word used) {
    if (value instanceof Scalar.Constant constant) {
      return Word.constant(constant.unscaled());
    } else if (value instanceof Scalar.Field field) {
      return columns.get(field.index()).get(0);
    }
    Scalar.Apply apply = (Scalar.Apply) value;
    List<Scalar> operands = apply.operands();
    if (operands.get(0).type().kind() == ColumnType.Kind.VARCHAR) {
      return compareTexts(
          apply.operator() == Scalar.Operator.LESS, operands.get(0), operands.get(1));
    }
    Word first = number(operands.get(0), used);
    return switch (apply.operator()) {
      case ADD -> Word.of(Opcode.ADD, first, number(operands.get(1), used));
      case SUBTRACT -> Word.of(Opcode.SUBTRACT, first, number(operands.get(1), used));
      case MULTIPLY -> Word.of(Opcode.MULTIPLY, first, number(operands.get(1), used));
      case DIVIDE ->
          Word.of(Opcode.MULDIV, first, number(operands.get(2)), divisor(operands.get(1), used));
      case REMAINDER -> Word.of(Opcode.REMAINDER, first, divisor(operands.get(1), used));
      case EQUAL -> Word.of(Opcode.EQUAL, first, number(operands.get(1), used));
      case LESS -> Word.of(Opcode.LESS, first, number(operands.get(1), used));
      case IS_NULL -> throw new IllegalStateException("NULL has been lowered to flags");
      case NOT -> not(first);
      case AND -> Word.of(Opcode.AND, first, branch(operands.get(1), used, first));
      case OR -> Word.of(Opcode.OR, first, branch(operands.get(1), used, not(first)));
      case CHOOSE ->
          Word.of(
              Opcode.SELECT,
              first,
              branch(operands.get(1), used, first),
              branch(operands.get(2), used, not(first)));
    };
  }

  private Word branch(Scalar value, Word used, Word taken) {
    return number(value, used.equals(ALWAYS) ? taken : Word.of(Opcode.AND, used, taken));
  }

  private Word divisor(Scalar value, Word used) {
    Word divisor = number(value, used);
    return used.equals(ALWAYS) || (divisor.isConstant() && divisor.immediate() != 0)
        ? divisor
        : Word.of(Opcode.SELECT, used, divisor, Word.constant(1));
  }

  private static Word not(Word condition) {
    Word[] operands = condition.operands().toArray(Word[]::new);
    return switch (condition.opcode()) {
      case LESS -> Word.of(Opcode.GREATER_EQUAL, operands);
      case EQUAL -> Word.of(Opcode.NOT_EQUAL, operands);
      default -> Word.of(Opcode.NOT, condition);
    };
  }

  /** It starts from the last word, which keeps the stack low. */
  private Word compareTexts(boolean less, Scalar left, Scalar right) {
    int count = Math.max(Cells.words(left.type()), Cells.words(right.type()));
    List<Word> a = words(left, count);
    List<Word> b = words(right, count);
    Word result = Word.of(less ? Opcode.LESS : Opcode.EQUAL, a.get(count - 1), b.get(count - 1));
    for (int i = count - 2; i >= 0; i--) {
      result = Word.of(Opcode.AND, result, Word.of(Opcode.EQUAL, a.get(i), b.get(i)));
      if (less) {
        result = Word.of(Opcode.OR, result, Word.of(Opcode.LESS, a.get(i), b.get(i)));
      }
    }
    return result;
  }
}

package dev.propolis.query.internal.plan;

import dev.propolis.protocol.stream.ColumnType.Kind;
import dev.propolis.query.internal.manifest.Cells;
import dev.propolis.query.internal.manifest.Opcode;
import dev.propolis.query.internal.plan.Scalar.Operator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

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

  /** Returns {@code count} words: a shorter text is padded, and a longer one cut. */
  List<Word> words(Scalar value, int count) {
    return words(value, count, ALWAYS);
  }

  Word number(Scalar value) {
    return number(value, ALWAYS);
  }

  private List<Word> words(Scalar value, int count, Word used) {
    List<Word> words = new ArrayList<>();
    if (value instanceof Scalar.Field field) {
      words.addAll(columns.get(field.index()));
    } else if (value instanceof Scalar.Text text) {
      Arrays.stream(Cells.ofText(text.value())).mapToObj(Word::constant).forEach(words::add);
    } else if (value instanceof Scalar.Apply choice && choice.operator() == Operator.CHOOSE) {
      words.addAll(choose(choice.operands(), count, used));
    } else {
      words.add(number(value, used));
    }
    while (words.size() < count) {
      words.add(Texts.PADDING);
    }
    return words.subList(0, count);
  }

  /**
   * The TA computes every operand, so one that could fail its operator is replaced where {@code
   * used} does not hold.
   */
  private Word number(Scalar value, Word used) {
    if (value instanceof Scalar.Constant constant) {
      return Word.constant(constant.unscaled());
    } else if (value instanceof Scalar.Field field) {
      return columns.get(field.index()).get(0);
    }
    Scalar.Apply apply = (Scalar.Apply) value;
    List<Scalar> operands = apply.operands();
    Scalar left = operands.get(0);
    Scalar right = operands.get(operands.size() - 1);
    if (left.is(Kind.VARCHAR)) {
      return test(apply.operator(), left, right, used);
    } else if (apply.operator() == Operator.CHOOSE) {
      return choose(operands, 1, used).get(0);
    }
    Word first = number(left, used);
    boolean exact = !apply.is(Kind.DOUBLE);
    return switch (apply.operator()) {
      case ADD -> Word.of(exact ? Opcode.ADD : Opcode.DOUBLE_ADD, first, number(right, used));
      case SUBTRACT ->
          Word.of(exact ? Opcode.SUBTRACT : Opcode.DOUBLE_SUBTRACT, first, number(right, used));
      case MULTIPLY ->
          Word.of(exact ? Opcode.MULTIPLY : Opcode.DOUBLE_MULTIPLY, first, number(right, used));
      case DIVIDE ->
          exact
              ? Word.of(Opcode.MULDIV, first, number(right), divisor(operands.get(1), used))
              : Word.of(Opcode.DOUBLE_DIVIDE, first, divisor(right, used));
      case REMAINDER ->
          Word.of(exact ? Opcode.REMAINDER : Opcode.DOUBLE_REMAINDER, first, divisor(right, used));
      case POWER ->
          Word.of(Opcode.POWER, guard(first, used, Word.ofDouble(1)), number(right, used));
      case SQRT -> Word.of(Opcode.SQRT, guard(first, used, Word.constant(0)));
      case FLOOR -> exact ? floor(first, number(right)) : Word.of(Opcode.FLOOR, first);
      case ROUND -> Word.of(Opcode.ROUND, first);
      case TO_DOUBLE -> Word.of(Opcode.TO_DOUBLE, first);
      case TO_INTEGER -> Word.of(Opcode.TO_INTEGER, guard(first, used, Word.constant(0)));
      case WITHIN ->
          Word.of(
              Opcode.WITHIN,
              guard(first, used, Word.constant(0)),
              number(operands.get(1)),
              number(right));
      case RETYPE -> first;
      case EQUAL -> Word.of(Opcode.EQUAL, first, number(right, used));
      case LESS -> Word.of(Opcode.LESS, first, number(right, used));
      case NOT -> not(first);
      case AND -> Word.of(Opcode.AND, first, number(right, both(used, first)));
      case OR -> Word.of(Opcode.OR, first, number(right, both(used, not(first))));
      case IS_NULL, LIKE, CHOOSE ->
          throw new IllegalStateException(apply.operator() + " has been dealt with");
    };
  }

  /** The rest of a long CASE goes first, which keeps the stack low. */
  private List<Word> choose(List<Scalar> operands, int count, Word used) {
    Word condition = number(operands.get(0), used);
    List<Word> then = words(operands.get(1), count, both(used, condition));
    List<Word> otherwise = words(operands.get(2), count, both(used, not(condition)));
    boolean goesOn =
        operands.get(2) instanceof Scalar.Apply rest && rest.operator() == Operator.CHOOSE;
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                goesOn
                    ? Word.of(Opcode.SELECT, not(condition), otherwise.get(i), then.get(i))
                    : Word.of(Opcode.SELECT, condition, then.get(i), otherwise.get(i)))
        .toList();
  }

  private Word test(Operator operator, Scalar left, Scalar right, Word used) {
    if (operator == Operator.LIKE) {
      return Texts.like(words(left, Cells.words(left.type()), used), ((Scalar.Text) right).value());
    }
    // No text has a zero byte, so the first one after the shorter text decides.
    int count =
        Math.min(
            Math.max(Cells.words(left.type()), Cells.words(right.type())),
            Math.min(left.type().size(), right.type().size()) / Long.BYTES + 1);
    return Texts.compare(
        operator == Operator.LESS, words(left, count, used), words(right, count, used));
  }

  private Word divisor(Scalar value, Word used) {
    Word divisor = number(value, used);
    return divisor.isConstant() && divisor.immediate() != 0
        ? divisor
        : guard(divisor, used, value.is(Kind.DOUBLE) ? Word.ofDouble(1) : Word.constant(1));
  }

  private static Word guard(Word operand, Word used, Word harmless) {
    return used.equals(ALWAYS) ? operand : Word.of(Opcode.SELECT, used, operand, harmless);
  }

  private static Word both(Word used, Word taken) {
    return used.equals(ALWAYS) ? taken : Word.of(Opcode.AND, used, taken);
  }

  private static Word floor(Word number, Word unit) {
    return Word.of(
        Opcode.SUBTRACT,
        Word.of(Opcode.DIVIDE, number, unit),
        Word.of(Opcode.LESS, Word.of(Opcode.REMAINDER, number, unit), Word.constant(0)));
  }

  private static Word not(Word condition) {
    Word[] operands = condition.operands().toArray(Word[]::new);
    return switch (condition.opcode()) {
      case LESS -> Word.of(Opcode.GREATER_EQUAL, operands);
      case EQUAL -> Word.of(Opcode.NOT_EQUAL, operands);
      case NOT -> operands[0];
      default -> Word.of(Opcode.NOT, condition);
    };
  }
}

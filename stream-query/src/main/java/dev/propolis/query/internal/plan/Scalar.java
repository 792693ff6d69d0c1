package dev.propolis.query.internal.plan;

import dev.propolis.protocol.stream.ColumnType;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A typed expression over one row. A number is an integer that its type's scale divides. */
public sealed interface Scalar {
  ColumnType type();

  /** The row's column at that place. */
  record Field(int index, ColumnType type) implements Scalar {}

  /** The word of a number, a time or a truth value. */
  record Constant(long unscaled, ColumnType type) implements Scalar {}

  /** A text. */
  record Text(String value, ColumnType type) implements Scalar {}

  /** NULL. {@link Nulls} leaves none of these for the compiler. */
  record Null(ColumnType type) implements Scalar {}

  /** An operator on the integers of its operands, whose scales have been made to suit it. */
  record Apply(Operator operator, List<Scalar> operands, ColumnType type) implements Scalar {}

  /** A condition's value is 1 or 0. Arithmetic is that of doubles where its type is DOUBLE. */
  enum Operator {
    ADD,
    SUBTRACT,
    MULTIPLY,
    /**
     * The first operand over the second. Exact numbers have a third, a constant power of ten that
     * multiplies the first, and are rounded.
     */
    DIVIDE,
    REMAINDER,
    POWER,
    SQRT,
    /** Of a double, or of an exact number over a second operand, a constant power of ten. */
    FLOOR,
    /** Of a double, half away from zero. */
    ROUND,
    TO_DOUBLE,
    /** Of a double, half to even. */
    TO_INTEGER,
    /** The first operand, which overflows unless it is from the second to the third. */
    WITHIN,
    /** The same word under another type. */
    RETYPE,
    EQUAL,
    LESS,
    /** The second operand is a text, in which a backslash escapes the next character. */
    LIKE,
    AND,
    OR,
    NOT,
    IS_NULL,
    /** The second operand if the first holds, and otherwise the third. */
    CHOOSE;

    /** Whether ordinary values can fail it, so that a query may need to guard it. */
    boolean isPartial() {
      return switch (this) {
        case DIVIDE, REMAINDER, POWER, SQRT, TO_INTEGER, WITHIN -> true;
        default -> false;
      };
    }
  }

  default boolean is(ColumnType.Kind kind) {
    return type().kind() == kind;
  }

  /** Returns the value of this type that stands in the place of a NULL: 0, or an empty text. */
  static Scalar zero(ColumnType type) {
    return type.kind() == ColumnType.Kind.VARCHAR ? new Text("", type) : new Constant(0, type);
  }

  static Scalar truth(boolean value) {
    return new Constant(value ? 1 : 0, ColumnType.BOOLEAN);
  }

  /** Returns this with each field replaced. */
  default Scalar replace(Function<Field, Scalar> replacement) {
    if (this instanceof Apply apply) {
      return new Apply(
          apply.operator(),
          apply.operands().stream().map(operand -> operand.replace(replacement)).toList(),
          apply.type());
    }
    return this instanceof Field field ? replacement.apply(field) : this;
  }

  /** Returns the places of the fields that this reads. */
  default IntStream fields() {
    if (this instanceof Apply apply) {
      return apply.operands().stream().flatMapToInt(Scalar::fields);
    }
    return this instanceof Field field ? IntStream.of(field.index()) : IntStream.empty();
  }

  /** Returns how many operators and operands this has in all. */
  default int terms() {
    return this instanceof Apply apply
        ? 1 + apply.operands().stream().mapToInt(Scalar::terms).sum()
        : 1;
  }
}

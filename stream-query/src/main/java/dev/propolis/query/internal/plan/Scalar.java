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

  /** A number or a time. */
  record Constant(long unscaled, ColumnType type) implements Scalar {}

  /** A text. */
  record Text(String value, ColumnType type) implements Scalar {}

  /** NULL. {@link Nulls} leaves none of these for the compiler. */
  record Null(ColumnType type) implements Scalar {}

  /** An operator on the integers of its operands, whose scales have been made to suit it. */
  record Apply(Operator operator, List<Scalar> operands, ColumnType type) implements Scalar {}

  /** A condition's value is 1 or 0. */
  enum Operator {
    ADD,
    SUBTRACT,
    MULTIPLY,
    /** The first operand times the third, a constant power of ten, over the second; rounded. */
    DIVIDE,
    REMAINDER,
    EQUAL,
    LESS,
    AND,
    OR,
    NOT,
    IS_NULL,
    /** The second operand if the first holds, and otherwise the third. */
    CHOOSE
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

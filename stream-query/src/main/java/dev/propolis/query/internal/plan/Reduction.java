package dev.propolis.query.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.protocol.stream.ColumnType;
import dev.propolis.query.internal.manifest.Cells;
import dev.propolis.query.internal.manifest.Opcode;
import dev.propolis.query.internal.plan.Relation.Measure;
import dev.propolis.query.internal.plan.Relation.Statistic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The words that follow the keys in a REDUCE step. Doubles are added up as integers of several
 * words, because a sum of doubles would depend on the order in which the host runs the batches.
 */
final class Reduction {
  static final int SUM = 1;
  private static final int MIN = 2;
  private static final int MAX = 3;
  private static final int LOW = 4;
  private static final int FURTHER = 5;

  private static final int SUM_WORDS = 3;
  private static final int SQUARE_WORDS = 6;

  /** Measures that differ only in the part of a result that they give share their words. */
  private record Shared(Statistic statistic, List<Scalar> arguments) {
    static Shared of(Measure measure) {
      return new Shared(measure.statistic(), measure.arguments());
    }
  }

  private final Map<Shared, Integer> starts = new HashMap<>();
  private final List<Measure> measures = new ArrayList<>();
  private final WireWriter aggregates = new WireWriter();
  private int width;

  void add(Measure measure) {
    if (starts.putIfAbsent(Shared.of(measure), width) != null) {
      return;
    }
    measures.add(measure);
    switch (measure.statistic()) {
      case MIN, MAX -> {
        append(measure.statistic() == Statistic.MIN ? MIN : MAX, 1);
        append(FURTHER, Compiler.words(measure.arguments()) - 1);
      }
      case SCATTER -> List.of(1, SUM_WORDS, SQUARE_WORDS).forEach(this::appendSum);
      default -> appendSum(isSumOfDoubles(measure) ? SUM_WORDS : 1);
    }
  }

  boolean isEmpty() {
    return measures.isEmpty();
  }

  byte[] aggregates() {
    return aggregates.toByteArray();
  }

  /** Returns what one row adds. */
  List<Word> words(View view) {
    List<Word> words = new ArrayList<>();
    for (Measure measure : measures) {
      if (measure.statistic() == Statistic.SCATTER) {
        words.add(view.number(measure.arguments().get(0)));
        words.addAll(fixed(view.number(measure.value()), SUM_WORDS + SQUARE_WORDS));
      } else if (isSumOfDoubles(measure)) {
        words.addAll(fixed(view.number(measure.value()), SUM_WORDS));
      } else {
        words.addAll(view.words(measure.arguments()));
      }
    }
    return words;
  }

  /** Returns a measure's value, from rows in which the reduced words start at {@code first}. */
  List<Word> result(Measure measure, int first) {
    int start = first + requireNonNull(starts.get(Shared.of(measure)));
    if (measure.statistic() == Statistic.SCATTER) {
      return List.of(Word.reading(Opcode.SCATTER, start));
    } else if (isSumOfDoubles(measure)) {
      return List.of(Word.reading(Opcode.TOTAL, start));
    }
    start += Compiler.words(measure.arguments().subList(0, measure.parameter()));
    return Word.range(start, start + Cells.words(measure.type()));
  }

  private void appendSum(int words) {
    append(LOW, words - 1);
    append(SUM, 1);
  }

  private void append(int aggregate, int words) {
    IntStream.range(0, words).forEach(word -> aggregates.u8(aggregate));
    width += words;
  }

  private static List<Word> fixed(Word value, int words) {
    return IntStream.range(0, words)
        .mapToObj(word -> Word.of(Opcode.FIXED, value, Word.constant(word)))
        .toList();
  }

  private static boolean isSumOfDoubles(Measure measure) {
    return measure.statistic() == Statistic.SUM && measure.value().is(ColumnType.Kind.DOUBLE);
  }
}

package dev.propolis.query.internal.plan;

import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.WireWriter;
import dev.propolis.query.internal.manifest.LookupTable;
import dev.propolis.query.internal.manifest.Primitive;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.query.internal.manifest.Step;
import dev.propolis.query.internal.manifest.Step.Phase;
import java.util.ArrayList;
import java.util.List;

/** The nodes of a manifest as they are made. A step that exists already is shared. */
final class Graph {
  private static final int MAX_WORDS = 63;
  private static final int MAX_FOLDS = 16;
  private static final byte[] NONE = {};

  private final int streams;
  private final List<Step> steps = new ArrayList<>();
  private final List<Integer> widths;

  Graph(List<Integer> streamWidths) {
    streams = streamWidths.size();
    widths = new ArrayList<>(streamWidths);
    widths.forEach(Graph::checkWidth);
  }

  /** Returns the steps, if the TA can hold them. */
  List<Step> steps() {
    if (steps.stream().filter(step -> step.phase() == Phase.FOLD).count() > MAX_FOLDS) {
      throw new IllegalArgumentException(
          "the query gathers events in more than " + MAX_FOLDS + " ways");
    }
    return List.copyOf(steps);
  }

  int width(int node) {
    return widths.get(node);
  }

  int filter(int input, Word condition) {
    return add(
        rowPhase(input),
        Primitive.FILTER,
        new WireWriter().bytes16(condition.code()).toByteArray(),
        width(input),
        input);
  }

  int project(int input, List<Word> words) {
    return words.equals(Word.range(0, width(input))) ? input : copy(input, words);
  }

  /**
   * Applies a primitive to all of a window's rows, from all inputs. It runs on each batch on its
   * arrival, and so must give the same when it is applied again to its own results.
   */
  int gather(List<Integer> inputs, Primitive primitive, byte[] parameters) {
    int all = -1;
    for (int input : inputs) {
      int part =
          perBatch(input) ? add(Phase.FOLD, primitive, parameters, width(input), input) : input;
      all = all < 0 ? part : pair(Primitive.CONCAT, NONE, width(all), all, part);
    }
    boolean done = primitive == Primitive.CONCAT || (inputs.size() == 1 && perBatch(inputs.get(0)));
    return done ? all : afterClose(primitive, parameters, width(all), all);
  }

  int gather(List<Integer> inputs, Primitive primitive) {
    return gather(inputs, primitive, NONE);
  }

  int afterClose(Primitive primitive, byte[] parameters, int width, int input) {
    return add(Phase.WINDOW, primitive, parameters, width, input);
  }

  /** The input's rows end with a word that says whether they have a key, and then that key. */
  int lookUp(int input, LookupTable table) {
    return add(
        rowPhase(input),
        Primitive.LOOKUP,
        NONE,
        width(input) - table.keyWords() + table.width(),
        input);
  }

  /** The rows end with a word that is 1 for a left row without a partner. */
  int leftJoin(int left, int right, int keys) {
    return pair(
        Primitive.LEFT_JOIN,
        new WireWriter().u8(keys).toByteArray(),
        width(left) + width(right) - keys + 1,
        left,
        right);
  }

  int join(int left, int right, int keys) {
    return pair(
        Primitive.JOIN,
        new WireWriter().u8(keys).toByteArray(),
        width(left) + width(right) - keys,
        left,
        right);
  }

  /** A step consumes a uArray once, so it cannot have one node on both sides. */
  private int pair(Primitive primitive, byte[] parameters, int width, int left, int right) {
    return add(
        Phase.WINDOW,
        primitive,
        parameters,
        width,
        left,
        left == right ? copy(right, Word.range(0, width(right))) : right);
  }

  private int copy(int input, List<Word> words) {
    checkWidth(words.size());
    WireWriter parameters = new WireWriter().u8(words.size());
    words.forEach(word -> parameters.bytes16(word.code()));
    return add(rowPhase(input), Primitive.PROJECT, parameters.toByteArray(), words.size(), input);
  }

  private boolean perBatch(int node) {
    return node < streams || steps.get(node - streams).phase() == Phase.BATCH;
  }

  private Phase rowPhase(int input) {
    return perBatch(input) ? Phase.BATCH : Phase.WINDOW;
  }

  private int add(
      Phase phase, Primitive primitive, byte[] parameters, int width, Integer... inputs) {
    checkWidth(width);
    Step step = new Step(phase, primitive, List.of(inputs), Bytes.copyOf(parameters));
    if (!steps.contains(step)) {
      if (widths.size() == Program.MAX_NODES) {
        throw new IllegalArgumentException(
            "the query needs more than " + Program.MAX_NODES + " steps");
      }
      steps.add(step);
      widths.add(width);
    }
    return streams + steps.indexOf(step);
  }

  private static void checkWidth(int words) {
    if (words > MAX_WORDS) {
      throw new IllegalArgumentException(
          "a row needs more than "
              + MAX_WORDS * Long.BYTES
              + " bytes; use fewer columns, shorter texts such as VARCHAR(16), or NOT NULL");
    }
  }
}

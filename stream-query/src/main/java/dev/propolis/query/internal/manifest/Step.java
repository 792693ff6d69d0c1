package dev.propolis.query.internal.manifest;

import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.Collections;
import java.util.List;

/** A primitive on the uArrays of earlier nodes. */
public record Step(Phase phase, Primitive primitive, List<Integer> inputs, Bytes parameters) {
  /** When a step runs, in the order of the codes. */
  public enum Phase {
    BATCH,
    FOLD,
    WINDOW
  }

  /** Whether it keeps rows from one window for the next. */
  boolean keepsState() {
    // LAG's last parameter says whether it remembers.
    byte[] bytes = parameters.toByteArray();
    return primitive == Primitive.EWMA
        || primitive == Primitive.SESSION
        || (primitive == Primitive.LAG && bytes.length > 0 && bytes[bytes.length - 1] == 1);
  }

  /** One run of the steps serves any number of empty windows, which must leave averages alone. */
  static boolean runWhenEmpty(List<Step> steps) {
    List<Primitive> primitives = steps.stream().map(Step::primitive).toList();
    return (primitives.contains(Primitive.ONE_ROW) || primitives.contains(Primitive.SESSION))
        && !primitives.contains(Primitive.EWMA);
  }

  @SuppressWarnings("EnumOrdinal")
  void write(WireWriter writer) {
    writer.u8(phase.ordinal() + 1).u8(primitive.ordinal() + 1).u8(inputs.size());
    inputs.forEach(writer::u8);
    writer.bytes16(parameters.toByteArray());
  }

  static Step read(WireReader reader, int node) throws FormatException {
    Phase phase = code(reader, Phase.values());
    Primitive primitive = code(reader, Primitive.values());
    List<Integer> inputs = reader.list(reader.u8(), reader::u8);
    if (inputs.isEmpty() || inputs.size() > 2 || Collections.max(inputs) >= node) {
      throw reader.malformed("a step's inputs are not one or two earlier nodes");
    }
    return new Step(phase, primitive, inputs, Bytes.copyOf(reader.bytes16()));
  }

  private static <T> T code(WireReader reader, T[] values) throws FormatException {
    int code = reader.u8();
    if (code < 1 || code > values.length) {
      throw reader.malformed("a step has an unknown code");
    }
    return values[code - 1];
  }
}

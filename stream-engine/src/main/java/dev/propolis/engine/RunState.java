package dev.propolis.engine;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.WireReader;
import dev.propolis.protocol.internal.wire.WireWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * All that a later run needs to go on from this one: each worker's sealed chunks, and what the
 * control plane had noted. docs/reference/stream-formats.md has the layout.
 */
record RunState(long next, boolean live, List<Source> sources, List<OfWorker> workers) {
  record OfWorker(Map<Long, Long> weights, List<byte[]> chunks) {}

  /** It stands first, so that the roster can be made before the rest is read. */
  static int workersIn(byte[] encoded) throws FormatException {
    return new WireReader(encoded, "snapshot").u8();
  }

  static RunState parse(byte[] encoded, Roster roster, int streams) throws FormatException {
    WireReader reader = new WireReader(encoded, "snapshot");
    int workerCount = reader.u8();
    RunState state =
        new RunState(reader.u64(), reader.u8() != 0, new ArrayList<>(), new ArrayList<>());
    for (int count = reader.u31(); count > 0; count--) {
      int id = reader.u31();
      int stream = reader.u8();
      if (stream >= streams) {
        throw reader.malformed("a source's stream is unknown");
      }
      Source source = roster.newSource(id, stream, reader.text8(), reader.u64());
      source.until = reader.u64();
      source.watermark = reader.u64();
      source.progress = reader.u64();
      source.reach = reader.u64();
      source.ended = reader.u8() != 0;
      source.stopped = reader.u8() != 0;
      state.sources.add(source);
    }
    while (state.workers.size() < workerCount) {
      OfWorker worker = new OfWorker(new HashMap<>(), new ArrayList<>());
      for (int count = reader.u16(); count > 0; count--) {
        worker.weights.put(reader.u64(), reader.u64());
      }
      worker.chunks.addAll(reader.list(reader.u16(), reader::bytes32));
      state.workers.add(worker);
    }
    reader.end();
    return state;
  }

  byte[] toByteArray() {
    WireWriter writer =
        new WireWriter().u8(workers.size()).u64(next).u8(live ? 1 : 0).u32(sources.size());
    for (Source source : sources) {
      writer
          .u32(source.id)
          .u8(source.stream)
          .text8(source.principal)
          .u64(source.from)
          .u64(source.until);
      writer.u64(source.watermark).u64(source.progress).u64(source.reach);
      writer.u8(source.ended ? 1 : 0).u8(source.stopped ? 1 : 0);
    }
    for (OfWorker worker : workers) {
      writer.u16(worker.weights.size());
      worker.weights.forEach((window, weight) -> writer.u64(window).u64(weight));
      writer.u16(worker.chunks.size());
      worker.chunks.forEach(writer::bytes32);
    }
    return writer.toByteArray();
  }
}

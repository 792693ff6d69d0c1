package dev.propolis.tools.internal.stack.demo;

import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Reads a WFDB record as WFDB's own tools do by default: with one sample of each signal in a frame.
 */
final class WfdbRecord {
  private static final int MAX_FILE_SIZE = 128 << 20;

  private WfdbRecord() {}

  static Recording read(Path headerFile) throws IOException, CommandException {
    WfdbHeader header = WfdbHeader.read(headerFile);
    // The signals of one file are interleaved, in the order of their lines.
    Map<String, List<WfdbHeader.SignalLine>> byFile =
        header.signals().stream()
            .collect(
                Collectors.groupingBy(
                    WfdbHeader.SignalLine::file, LinkedHashMap::new, Collectors.toList()));
    List<Recording.Signal> signals = new ArrayList<>();
    for (Map.Entry<String, List<WfdbHeader.SignalLine>> group : byFile.entrySet()) {
      signals.addAll(
          readFile(headerFile.resolveSibling(group.getKey()), group.getValue(), header.length()));
    }
    if (signals.stream().map(signal -> signal.samples.length).distinct().count() > 1) {
      throw new CommandException(headerFile + ": its signal files differ in length");
    }
    return new Recording("WFDB record " + header.name(), header.hertz(), signals);
  }

  private static List<Recording.Signal> readFile(
      Path file, List<WfdbHeader.SignalLine> lines, int statedLength)
      throws IOException, CommandException {
    if (Files.size(file) > MAX_FILE_SIZE) {
      throw new CommandException(file + " is larger than " + (MAX_FILE_SIZE >> 20) + " MiB");
    }

    WfdbFormat format = lines.get(0).format();
    if (lines.stream().anyMatch(line -> line.format() != format)) {
      throw new CommandException(file + ": the header gives its signals different formats");
    }
    ByteBuffer whole = ByteBuffer.wrap(Files.readAllBytes(file));
    ByteBuffer data = whole.position(Math.min(lines.get(0).offset(), whole.limit())).slice();
    int frameSize = lines.stream().mapToInt(WfdbHeader.SignalLine::perFrame).sum();
    int available = format.samplesIn(data.limit()) / frameSize;
    if (available == 0 || available < statedLength) {
      throw new CommandException(
          file
              + " is cut short: it holds "
              + available
              + " samples of each signal, and the header says "
              + statedLength);
    }
    List<Recording.Signal> signals = new ArrayList<>();
    int place = 0;
    for (WfdbHeader.SignalLine line : lines) {
      Stored stored = new Stored(data, line, frameSize, place);
      place += line.perFrame();
      // Without a stated length, WFDB treats the checksum as a placeholder.
      if (statedLength > 0
          && line.checksum() != null
          && line.checksum().shortValue() != stored.checksum(statedLength)) {
        throw new CommandException(
            file + " does not match the header's checksum for " + line.description());
      }
      signals.add(
          new Recording.Signal(
              line.description(), stored.samples(statedLength == 0 ? available : statedLength)));
    }
    return signals;
  }

  /** One signal in its file, at {@code place} in each frame. */
  private record Stored(ByteBuffer data, WfdbHeader.SignalLine line, int frameSize, int place) {
    short checksum(int frames) {
      return (short) IntStream.range(0, frames).mapToLong(frame -> inFrame(frame).getSum()).sum();
    }

    /** A skewed signal ends early. An oversampled one has the mean of each frame. */
    short[] samples(int frames) {
      short[] samples = new short[frames];
      Arrays.fill(samples, Recording.MISSING);
      for (int frame = line.skew(); frame < frames; frame++) {
        IntSummaryStatistics all = inFrame(frame);
        if (all.getMin() != line.format().invalid()) {
          samples[frame - line.skew()] = (short) (all.getSum() / all.getCount());
        }
      }
      return samples;
    }

    private IntSummaryStatistics inFrame(int frame) {
      IntSummaryStatistics all = new IntSummaryStatistics();
      for (int i = 0; i < line.perFrame(); i++) {
        all.accept(line.format().sample(data, frame * frameSize + place + i));
      }
      return all;
    }
  }
}

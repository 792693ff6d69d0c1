package dev.propolis.tools.internal.stack.demo;

import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads a WFDB record in format 212, which packs two 12-bit samples into three bytes. */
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
    byte[] packed = Files.readAllBytes(file);
    int available = packed.length * 2 / 3 / lines.size();
    if (available == 0 || available < statedLength) {
      throw new CommandException(
          file
              + " is cut short: it holds "
              + available
              + " samples of each signal, and the header says "
              + statedLength);
    }
    List<Recording.Signal> signals = new ArrayList<>();
    for (WfdbHeader.SignalLine line : lines) {
      short[] samples = new short[statedLength == 0 ? available : statedLength];
      int sum = 0;
      for (int i = 0; i < samples.length; i++) {
        samples[i] = sample(packed, i * lines.size() + signals.size());
        sum += samples[i];
      }
      // Without a stated length, WFDB treats the checksum as a placeholder.
      if (statedLength > 0
          && line.checksum() != null
          && line.checksum().shortValue() != (short) sum) {
        throw new CommandException(
            file + " does not match the header's checksum for " + line.description());
      }
      signals.add(new Recording.Signal(line.description(), samples));
    }
    return signals;
  }

  /** The middle byte of each three holds the high nibbles: the first sample's is its low half. */
  private static short sample(byte[] packed, int index) {
    int start = index / 2 * 3;
    int nibbles = packed[start + 1];
    int bits =
        index % 2 == 0
            ? ((nibbles & 0x0F) << 8) | (packed[start] & 0xFF)
            : ((nibbles & 0xF0) << 4) | (packed[start + 2] & 0xFF);
    return (short) ((bits << 20) >> 20);
  }
}

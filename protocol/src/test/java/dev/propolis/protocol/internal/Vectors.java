package dev.propolis.protocol.internal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.Stream;

/** The lines of {@code vectors/formats.txt}, which the C tests read too. */
final class Vectors {
  private Vectors() {}

  static Stream<String[]> of(String kind) {
    try {
      return Files.readAllLines(Path.of("vectors", "formats.txt")).stream()
          .map(line -> line.split("\t", -1))
          .filter(fields -> fields[0].equals(kind))
          .map(fields -> Arrays.copyOfRange(fields, 1, fields.length));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static byte[] named(String kind, String name) {
    return hex(of(kind).filter(fields -> fields[0].equals(name)).findFirst().orElseThrow()[1]);
  }

  static byte[] value(String name) {
    return named("value", name);
  }

  static byte[] hex(String text) {
    return HexFormat.of().parseHex(text);
  }
}

package dev.propolis.it.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Looks for a payload where a broker could have left it. */
public final class Markers {
  private static final int PIECE = 1 << 20;
  private static final byte[] HOLE = new byte[PIECE];

  private Markers() {}

  public static void dumpBrokerHeap(TestStack stack, Path file)
      throws IOException, InterruptedException {
    // -all keeps unreachable objects, where a payload that was only passing through would be.
    try (Program dump =
        new Program(
            new ProcessBuilder(
                Program.jdkTool("jcmd"),
                "-J-Dsun.tools.attach.attachTimeout=" + Program.PATIENCE.toMillis(),
                stack.get("broker_pid"),
                "GC.heap_dump",
                "-all",
                file.toString()))) {
      dump.finish(Program.PATIENCE).succeeded();
    }
  }

  /** Searches a file or a folder, in which a running broker may remove files meanwhile. */
  public static List<Path> filesHolding(Path place, String marker) throws IOException {
    List<Path> found = new ArrayList<>();
    try {
      if (Files.isDirectory(place)) {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(place)) {
          for (Path entry : entries) {
            found.addAll(filesHolding(entry, marker));
          }
        }
      } else if (Files.isRegularFile(place) && holds(place, marker)) {
        found.add(place);
      }
    } catch (NoSuchFileException removed) {
      // It holds nothing any more.
    }
    return found;
  }

  /** In pieces, since a guest's disk is larger than a string can be. */
  private static boolean holds(Path file, String marker) throws IOException {
    try (InputStream input = Files.newInputStream(file)) {
      String text = "";
      byte[] piece = new byte[PIECE];
      boolean afterHole = false;
      for (int size; (size = input.readNBytes(piece, 0, PIECE)) > 0; ) {
        // Most of that disk is holes. Only the first piece of one can hold a marker's end.
        boolean isHole = size == PIECE && Arrays.equals(piece, HOLE);
        if (isHole && afterHole) {
          continue;
        }
        afterHole = isHole;
        text =
            text.substring(Math.max(0, text.length() - marker.length()))
                + new String(piece, 0, size, ISO_8859_1);
        if (text.contains(marker)) {
          return true;
        }
      }
      return false;
    }
  }
}

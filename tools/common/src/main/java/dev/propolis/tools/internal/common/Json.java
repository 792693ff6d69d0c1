package dev.propolis.tools.internal.common;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.protocol.internal.wire.JsonMembers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The JSON objects of the commands' own files and output. */
public final class Json {
  private Json() {}

  /** Returns what {@code reader} makes of the object in the file. */
  public static <T> T read(Path file, JsonMembers.Reader<T> reader)
      throws IOException, CommandException {
    String text = Files.readString(file);
    return CommandException.checked(
        "", () -> reader.read(JsonMembers.parse(text, file.toString())));
  }

  /** Replaces a file that only its owner can read. */
  public static void save(Path file, Map<String, ?> members) throws IOException {
    PrivateFiles.write(file, write(members) + "\n");
  }

  public static String write(Map<String, ?> members) {
    return JSONObjectUtils.toJSONString(members);
  }
}

package dev.propolis.storage.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.Charsets;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** Text as editors save it: UTF-8, or UTF-16 that starts with a byte order mark. */
public final class SavedText {
  private SavedText() {}

  /** Returns the text, without its mark. */
  public static Reader reader(InputStream input) throws IOException {
    BOMInputStream marked = marked(input);
    return new InputStreamReader(marked, Charsets.toCharset(marked.getBOMCharsetName(), UTF_8));
  }

  public static String decode(byte[] bytes) {
    return Uncheck.get(() -> IOUtils.toString(reader(new ByteArrayInputStream(bytes))));
  }

  /** For a program that writes the file again, and must keep its mark and its encoding. */
  public static @Nullable ByteOrderMark markOf(byte[] bytes) {
    return Uncheck.get(() -> marked(new ByteArrayInputStream(bytes)).getBOM());
  }

  /** For a file that another program has decoded, or has joined to the end of another. */
  public static String withoutMark(String text) {
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }

  private static BOMInputStream marked(InputStream input) throws IOException {
    return BOMInputStream.builder()
        .setInputStream(input)
        .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
        .get();
  }
}

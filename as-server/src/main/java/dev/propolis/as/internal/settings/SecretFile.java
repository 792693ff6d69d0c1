package dev.propolis.as.internal.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import org.springframework.core.env.Environment;

/** Reads a secret from the file that a setting names. */
final class SecretFile {
  private static final int MAX_SIZE = 4096;
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  private SecretFile() {}

  /** Returns the text without a byte order mark or white space around it. */
  static String read(Environment environment, String setting) {
    byte[] content;
    try (InputStream input = Files.newInputStream(Settings.path(environment, setting))) {
      content = input.readNBytes(MAX_SIZE + 1);
    } catch (IOException e) {
      // The path is left out: by mistake, it may be the secret itself.
      throw new BadSettingException(setting, "does not name a readable file");
    }
    if (content.length > MAX_SIZE) {
      throw new BadSettingException(setting, "names a file larger than " + MAX_SIZE + " bytes");
    }
    String text = new String(content, UTF_8);
    return (text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text).strip();
  }
}

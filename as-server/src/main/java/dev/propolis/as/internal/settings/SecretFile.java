package dev.propolis.as.internal.settings;

import dev.propolis.storage.internal.SavedText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import org.springframework.core.env.Environment;

/** Reads a secret from the file that a setting names. */
public final class SecretFile {
  private static final int MAX_SIZE = 4096;

  private SecretFile() {}

  /** Returns the text without a byte order mark or white space around it. */
  public static String read(Environment environment, String setting) {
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
    return SavedText.decode(content).strip();
  }
}

package dev.propolis.as.internal.settings;

import dev.propolis.as.internal.secrets.SecretHash;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.wire.FormatException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Optional;
import org.springframework.core.env.Environment;

/**
 * The keys under which the private keys are stored.
 *
 * @param file where the current one is
 * @param spare only decrypts, while the master key is being changed
 */
public record MasterKeys(Path file, Secret current, Optional<Secret> spare) {
  public static final String FILE = "propolis.master-key-file";

  private static final String SPARE_FILE = "propolis.spare-master-key-file";

  static MasterKeys read(
      Environment environment, SecretHash adminToken, DatabaseSettings database) {
    return new MasterKeys(
        Settings.path(environment, FILE),
        key(environment, FILE, adminToken, database),
        Settings.isSet(environment, SPARE_FILE)
            ? Optional.of(key(environment, SPARE_FILE, adminToken, database))
            : Optional.empty());
  }

  private static Secret key(
      Environment environment, String setting, SecretHash adminToken, DatabaseSettings database) {
    String text = SecretFile.read(environment, setting);
    if (adminToken.matches(text)) {
      throw new BadSettingException(
          setting, "names a file with the admin token; make a separate key");
    }
    if (database instanceof DatabaseSettings.Embedded embedded
        && Settings.path(environment, setting)
            .normalize()
            .startsWith(embedded.folder().normalize())) {
      throw new BadSettingException(
          setting, "names a file in the data folder, whose backups would then hold it");
    }
    try {
      if (text.matches("\\p{XDigit}{64}")) {
        return Secret.of(HexFormat.of().parseHex(text));
      }
    } catch (FormatException e) {
      // Reported below.
    }
    throw new BadSettingException(
        setting, "must name a file with 64 hex digits, as `openssl rand -hex 32` writes");
  }
}

package dev.propolis.as.internal.store;

import dev.propolis.as.internal.settings.BadSettingException;
import dev.propolis.as.internal.settings.DatabaseSettings;
import dev.propolis.protocol.internal.wire.Printable;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Refuses an embedded database that has lost what the server once acknowledged. It would undo
 * revocations, or start a new site under a new root key.
 */
final class LossCheck {
  private static final Logger LOG = LoggerFactory.getLogger(LossCheck.class);

  private final DataFolder folder;
  private final CommitCounter counter;
  private final KeyUse keyUse;
  private volatile boolean mustHaveKeys;

  LossCheck(DataFolder folder, CommitCounter counter, KeyUse keyUse) {
    this.folder = folder;
    this.counter = counter;
    this.keyUse = keyUse;
  }

  /** Judges the files before H2 changes them, and makes them at a first start. */
  void beforeOpening() {
    try {
      Path file = folder.database();
      boolean isAccepted = Files.exists(folder.acceptance());
      OptionalLong counted = isAccepted ? OptionalLong.empty() : counter.read();
      boolean isUsed = keyUse.find().isPresent();
      if (counted.isEmpty() && !isUsed && !isAccepted && Files.notExists(file)) {
        // The counter first, so that an empty file without one is never a first start that was
        // killed.
        counter.raise(0, /* sync= */ true);
        counted = OptionalLong.of(0);
      }
      mustHaveKeys = isUsed || counted.isEmpty();
      if (Files.notExists(file) || Files.size(file) == 0) {
        if (mustHaveKeys || counter.highest() > 0) {
          throw gone(Files.exists(file) ? "is empty" : "is missing");
        }
      } else if (counted.isEmpty() && !isAccepted && H2File.isCutShort(file)) {
        throw older(
            "is cut short. A full disk can leave it so with nothing lost, but a cut looks the same");
      }
      folder.prepareDatabase();
    } catch (H2File.InUse e) {
      throw inUse();
    } catch (FileSystemException e) {
      throw unusable(Printable.of(e.toString()));
    } catch (IOException e) {
      throw older("cannot be checked: " + Printable.of(e.toString()));
    }
  }

  /** Judges what H2 has made of the file. */
  void afterOpening(JdbcClient jdbc) {
    if (mustHaveKeys && number(jdbc, "SIGNING_KEY", "COUNT(*)") == 0) {
      throw gone("has no keys");
    }
    long lost = counter.highest() - number(jdbc, "COMMIT_COUNT", "COALESCE(MAX(commits), 0)");
    if (lost > 0) {
      throw older("is cut short or replaced: it lacks at least its last " + lost + " commits");
    }
  }

  /** Belongs after the keys and the counter are on the disk. */
  void afterStart() {
    keyUse.note();
    mustHaveKeys = true;
    try {
      if (Files.deleteIfExists(folder.acceptance())) {
        LOG.warn("Accepted the database as it is. Repeat the changes that it lacks");
      }
    } catch (IOException e) {
      throw older("is accepted only once, but " + Printable.of(e.toString()));
    }
  }

  BadSettingException inUse() {
    return new BadSettingException(
        DatabaseSettings.DATA_DIR, "names a folder that another running server uses");
  }

  /** A restore would undo revocations, and mend nothing. */
  BadSettingException unusable(String cause) {
    return new BadSettingException(
        DatabaseSettings.DATA_DIR,
        "names a folder whose files cannot be read or written ("
            + cause
            + "). Mend the disk or the permissions, and start again");
  }

  BadSettingException damaged(String problem) {
    return refusal(problem, "");
  }

  private BadSettingException older(String problem) {
    return refusal(
        problem,
        ". To go on with this file and without what it lacks, revocations included, create the empty file "
            + folder.acceptance());
  }

  private BadSettingException gone(String problem) {
    Optional<Path> note = keyUse.find();
    return refusal(
        problem,
        ". To start a new site, in which no client, broker or sealed message of the old one works, delete the data folder"
            + note.map(file -> " and " + file).orElse(""));
  }

  private BadSettingException refusal(String problem, String otherWay) {
    return new BadSettingException(
        DatabaseSettings.DATA_DIR,
        "names a folder whose database "
            + folder.database()
            + " "
            + problem
            + ". To restore it, move the folder's files away and put a backup of that file there;"
            + " see \"Backup and restore\" in docs/operating/operations.md"
            + otherWay);
  }

  /** This runs before the migrations, so the table may be missing. */
  private static long number(JdbcClient jdbc, String table, String expression) {
    boolean exists =
        jdbc.sql(
                "SELECT COUNT(*) > 0 FROM information_schema.tables WHERE table_schema = 'PUBLIC' AND table_name = ?")
            .param(table)
            .query(Boolean.class)
            .single();
    return exists
        ? jdbc.sql("SELECT " + expression + " FROM " + table).query(Long.class).single()
        : 0;
  }
}

package dev.propolis.storage.internal;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Replaces a file, at once or not at all, by one that only its owner can read. */
public final class SecretFile {
  private SecretFile() {}

  /** A last change to the written file, before it takes the target's name. */
  public interface Finish {
    void apply(Path written) throws IOException;
  }

  public static void replace(Path target, byte[] content) throws IOException {
    replace(target, content, written -> {});
  }

  public static void replace(Path target, byte[] content, Finish finish) throws IOException {
    Path folder = requireNonNull(target.getParent());
    Path temporary = Files.createTempFile(folder, ".new-", "", OwnerOnly.attributes(target));
    try {
      Files.write(
          temporary,
          content,
          StandardOpenOption.WRITE,
          StandardOpenOption.SYNC,
          LinkOption.NOFOLLOW_LINKS);
      finish.apply(temporary);
      DurableRename.replace(temporary, target);
    } finally {
      Files.deleteIfExists(temporary);
    }
  }
}

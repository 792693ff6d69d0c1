package dev.propolis.as.internal.store;

import org.h2.store.fs.FilePath;
import org.h2.store.fs.FilePathWrapper;
import org.jspecify.annotations.Nullable;

/**
 * An H2 file system whose paths are percent-escaped. H2's URLs have no escape of their own, and
 * read whatever follows a semicolon as settings, some of which run SQL.
 *
 * <p>It is public because H2 makes instances by reflection.
 */
public final class EscapedFilePath extends FilePathWrapper {
  private static final String SCHEME = "escaped";

  static {
    FilePath.register(new EscapedFilePath());
  }

  /** Returns the name under which H2 finds {@code path}. */
  static String nameOf(String path) {
    return SCHEME + ":" + path.replace("%", "%25").replace(";", "%3B");
  }

  @Override
  public String getScheme() {
    return SCHEME;
  }

  @Override
  public @Nullable FilePathWrapper wrap(@Nullable FilePath base) {
    return base == null ? null : getPath(nameOf(base.toString()));
  }

  @Override
  protected FilePath unwrap(String name) {
    return FilePath.get(
        name.substring(getPrefix().length()).replace("%3B", ";").replace("%25", "%"));
  }
}

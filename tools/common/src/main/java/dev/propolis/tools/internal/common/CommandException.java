package dev.propolis.tools.internal.common;

import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.FormatException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/** A command cannot do its work. The message is for the user. */
public final class CommandException extends Exception {
  private static final long serialVersionUID = 1;

  public CommandException(String message) {
    super(message);
  }

  /** A check on a value from the user or from a file. */
  public interface Check<T> {
    T run() throws FormatException;
  }

  /** Returns what {@code check} does, or throws its complaint behind {@code prefix}. */
  public static <T> T checked(String prefix, Check<T> check) throws CommandException {
    try {
      return check.run();
    } catch (FormatException e) {
      throw new CommandException(prefix + e.getMessage());
    }
  }

  /** Returns the message, and adds the cause to those file errors whose message is only a path. */
  public static String describe(Throwable failure) {
    if (!(failure instanceof IOException)) {
      return String.valueOf(failure.getMessage());
    } else if (failure instanceof NoSuchFileException) {
      return failure.getMessage() + ": no such file";
    } else if (failure instanceof AccessDeniedException) {
      return failure.getMessage() + ": permission denied";
    } else if (failure instanceof FileAlreadyExistsException) {
      return failure.getMessage() + ": it exists, and is not what it should be";
    }
    return Causes.describe(failure);
  }
}

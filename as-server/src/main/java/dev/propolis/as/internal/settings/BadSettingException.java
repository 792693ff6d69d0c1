package dev.propolis.as.internal.settings;

/** A setting stops the start. The message names it, and quotes nothing that could be secret. */
public final class BadSettingException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** {@code problem} continues a sentence that starts with the setting's name. */
  public BadSettingException(String setting, String problem) {
    super("The setting " + setting + " " + problem + ".");
  }
}

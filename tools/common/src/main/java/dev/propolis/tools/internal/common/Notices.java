package dev.propolis.tools.internal.common;

/** What a command says beside its results. */
public final class Notices {
  private Notices() {}

  public static void say(String notice) {
    System.err.println("propolis: " + notice);
  }
}

package dev.propolis.tools.internal.common;

import java.io.PrintStream;

/**
 * Shows how far a long job has got: in place on a terminal, and elsewhere by a line for each tenth.
 */
public final class ProgressBar {
  private static final int WIDTH = 30;

  private final PrintStream out;
  private final boolean terminal;
  private int tenthsShown;
  private boolean lineIsOpen;

  public ProgressBar(PrintStream out, boolean terminal) {
    this.out = out;
    this.terminal = terminal;
  }

  public void show(int done, int total) {
    int filled = (int) ((long) WIDTH * done / total);
    int tenths = 10 * filled / WIDTH;
    String bar =
        "[" + "#".repeat(filled) + "-".repeat(WIDTH - filled) + "] " + done + " of " + total;
    if (terminal) {
      out.print("\r" + bar);
      out.flush();
      lineIsOpen = true;
    } else if (tenths > tenthsShown) {
      out.println(bar);
      tenthsShown = tenths;
    }
  }

  /** Makes room for the next line, even if the job has failed. */
  public void end() {
    if (lineIsOpen) {
      out.println();
    }
  }
}

package dev.propolis.engine;

import java.time.Duration;

/** Decides when a run's windows end, and has them closed. */
interface Closer {
  /**
   * Returns whether any has closed. While {@code patient}, it waits for sources whose batches are
   * here.
   */
  boolean closeDue(boolean patient) throws EngineException;

  /** Returns how long after they could have closed the last windows did. */
  Duration delay();

  /**
   * Returns the milliseconds until a window ends though no batch comes, as far as that is known.
   */
  long millisUntilDue();

  /** Whether the next window would close if it were not for {@code patient}. */
  boolean waitsFromPatience();
}

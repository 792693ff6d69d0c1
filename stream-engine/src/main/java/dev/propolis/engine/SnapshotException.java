package dev.propolis.engine;

/** A run cannot go on from its snapshot, and trying again will not help. */
public final class SnapshotException extends EngineException {
  private static final long serialVersionUID = 1;

  public SnapshotException(String cause) {
    super("the snapshot does not load, since " + cause);
  }
}

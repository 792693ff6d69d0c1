package dev.propolis.client;

/** Where a client is in its life. Later releases can add states. */
public enum ClientState {
  /** {@code connect} has not been called, or has failed and may be called again. */
  NOT_CONNECTED,
  /** It is getting its first token or connection. */
  CONNECTING,
  /** The broker has accepted it. */
  CONNECTED,
  /** It is between two connections. Publishes wait. */
  RECONNECTING,
  /** It has been disconnected, or has given up, for good. */
  STOPPED
}

package dev.propolis.as.internal.policy;

/** The TEEs through which a client says that it uses sealed topics. Only previews rest on it. */
public enum AcceptedTees {
  ANY,
  PRODUCTION,
  /** It speaks MQTT 3.1.1. */
  NONE
}

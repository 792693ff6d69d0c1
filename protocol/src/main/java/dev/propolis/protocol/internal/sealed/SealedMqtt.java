package dev.propolis.protocol.internal.sealed;

/** Where sealed topics show in MQTT itself. */
public final class SealedMqtt {
  /** The CONNECT User Property that carries the first hello. */
  public static final String HELLO_PROPERTY = "propolis-hello";

  /** The CONNECT User Property that names the newest envelopes that the client can read. */
  public static final String ENVELOPES_PROPERTY = "propolis-envelopes";

  public static final String ENVELOPES_VERSION = "2";

  /** The write-only topic that carries later hellos. */
  public static final String HELLO_TOPIC = "$propolis/hello";

  /** The User Property with which the broker marks a payload as an envelope. */
  public static final String SEALED_PROPERTY = "propolis-sealed";

  public static final String SEALED_VERSION = "1";

  /** The User Property of a PUBLISH that is for the queries alone. */
  public static final String HEARTBEAT_PROPERTY = "propolis-heartbeat";

  private SealedMqtt() {}
}

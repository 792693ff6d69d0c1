package dev.propolis.client;

/** Whether a subscription brings the retained messages (MQTT 5 section 3.8.3.1). */
public enum RetainHandling {
  /** It does. */
  SEND,
  /** It does unless the session has the subscription already. */
  SEND_IF_SUBSCRIPTION_DOES_NOT_EXIST,
  /** It does not. */
  DO_NOT_SEND
}

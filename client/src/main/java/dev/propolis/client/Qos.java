package dev.propolis.client;

/** MQTT's quality of service. */
public enum Qos {
  /** QoS 0. */
  AT_MOST_ONCE,
  /** QoS 1. */
  AT_LEAST_ONCE,
  /** QoS 2. */
  EXACTLY_ONCE
}

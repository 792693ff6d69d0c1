package dev.propolis.tools.internal.common;

import java.nio.file.Path;

/** The layout of a stack's folder, and of the one that {@code init} writes. */
public record StackFolder(Path root) {
  public static final String HOST = "127.0.0.1";
  public static final String AUDIENCE = "broker";

  public StackFolder {
    root = root.toAbsolutePath().normalize();
  }

  /** Says where the running stack is, for scripts and for {@code admin}. */
  public Path description() {
    return root.resolve("stack.json");
  }

  /** Takes the place of {@link #description} in a folder that {@code init} wrote. */
  public Path installation() {
    return root.resolve("site.json");
  }

  public Path brokers() {
    return root.resolve("brokers");
  }

  /** What {@code init broker} writes, to be copied into that broker's home. */
  public Path filesOfBroker(String audience) {
    return brokers().resolve(audience).resolve("hivemq");
  }

  /** The keys with which certificates are renewed. No server is given this folder. */
  public Path caKeys() {
    return root.resolve("ca-keys");
  }

  public Path caFile() {
    return root.resolve("ca.pem");
  }

  /** The CA whose client certificates the server and the stock listener accept. */
  public Path deviceCaFile() {
    return root.resolve("device-ca.pem");
  }

  public Path deviceCaKeyFile() {
    return root.resolve("device-ca-key.pem");
  }

  public Path adminToken() {
    return server().resolve("admin-token");
  }

  public Path clients() {
    return root.resolve("clients");
  }

  /** {@code up} makes this file first, and holds it while it runs. */
  public Path lock() {
    return root.resolve("lock");
  }

  public Path settings() {
    return root.resolve("settings.json");
  }

  public Path server() {
    return root.resolve("as");
  }

  public Path brokerHome() {
    return root.resolve("broker");
  }

  public Path log(String name) {
    return root.resolve("logs").resolve(name + ".log");
  }
}

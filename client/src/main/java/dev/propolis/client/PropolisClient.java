package dev.propolis.client;

import dev.propolis.client.internal.bootstrap.FileSettings;
import dev.propolis.client.internal.bootstrap.Profile;
import dev.propolis.client.internal.bootstrap.PropertiesFile;
import dev.propolis.client.internal.support.Failures;
import dev.propolis.client.stream.DeployedQuery;
import dev.propolis.tls.Exporter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;

/**
 * An MQTT client that gets its own token, proves possession of it, and seals or opens each message
 * as the authorization server's policy says. It is thread-safe.
 *
 * <p>It never sends plaintext to a protected topic or accepts plaintext from one, whatever the
 * broker does. It cannot hide topics, sizes or timing from the broker, or make it deliver.
 *
 * <p>Each method blocks until the broker has answered, and throws {@link PropolisException} if it
 * fails. {@link #async()} gives the same client without blocking.
 */
public final class PropolisClient implements AutoCloseable {
  private final PropolisAsyncClient async;

  PropolisClient(PropolisAsyncClient async) {
    this.async = async;
  }

  /** Returns a builder with nothing set. */
  public static PropolisClientBuilder builder() {
    return new PropolisClientBuilder(new Profile(null));
  }

  /**
   * Returns a builder with the settings of a properties file. The client saves there what it learns
   * by discovery and registration, and each new secret.
   */
  public static PropolisClientBuilder builder(Path propertiesFile) {
    return new PropolisClientBuilder(FileSettings.ofClient(PropertiesFile.read(propertiesFile)));
  }

  /** See {@link PropolisAsyncClient#connect}. */
  public void connect() {
    await(async.connect());
  }

  /** Publishes at QoS 1. */
  public void publish(String topic, byte[] payload) {
    publish(Message.builder(topic).payload(payload).build());
  }

  /** See {@link PropolisAsyncClient#publish}. */
  public void publish(Message message) {
    await(async.publish(message));
  }

  /** See {@link PropolisAsyncClient#subscribe(String, Qos, Consumer)}. */
  public void subscribe(String filter, Qos qos, Consumer<ReceivedMessage> handler) {
    await(async.subscribe(filter, qos, handler));
  }

  /** See {@link PropolisAsyncClient#subscribe(List, Consumer)}. */
  public List<Qos> subscribe(List<Subscription> subscriptions, Consumer<ReceivedMessage> handler) {
    return await(async.subscribe(subscriptions, handler));
  }

  /** See {@link PropolisAsyncClient#unsubscribe}. */
  public void unsubscribe(String filter) {
    await(async.unsubscribe(filter));
  }

  /** See {@link PropolisAsyncClient#renew}. */
  public void renew() {
    await(async.renew());
  }

  /** See {@link PropolisAsyncClient#export}. */
  public byte[] export(Exporter declared) {
    return async.export(declared);
  }

  /** See {@link PropolisAsyncClient#describeQuery}. */
  public DeployedQuery describeQuery(String name, long afterVersion) {
    return await(async.describeQuery(name, afterVersion));
  }

  /** See {@link PropolisAsyncClient#state}. */
  public ClientState state() {
    return async.state();
  }

  /** See {@link PropolisAsyncClient#sessionPresent}. */
  public boolean sessionPresent() {
    return async.sessionPresent();
  }

  /** See {@link PropolisAsyncClient#disconnectWithWill}. */
  public void disconnectWithWill() {
    await(async.disconnectWithWill());
  }

  /** Returns this client's asynchronous form. */
  public PropolisAsyncClient async() {
    return async;
  }

  /** See {@link PropolisAsyncClient#disconnect}. */
  @Override
  public void close() {
    async.disconnect().join();
  }

  private static <T> T await(CompletableFuture<T> future) {
    try {
      return future.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new PropolisException(
          PropolisException.Kind.INTERRUPTED,
          "interrupted while waiting; the operation goes on",
          e);
    } catch (ExecutionException e) {
      throw Failures.translate(e);
    }
  }
}

package dev.propolis.extension.internal.sealed;

import com.codahale.metrics.MetricRegistry;
import dev.propolis.extension.internal.as.AuthorizationServer;
import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.extension.internal.config.ExtensionConfig;
import dev.propolis.extension.internal.config.StartException;
import dev.propolis.protocol.internal.ace.RefusalReason;
import dev.propolis.protocol.internal.crypto.NotAuthenticException;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.grant.Grant;
import dev.propolis.protocol.internal.sealed.Hello;
import dev.propolis.protocol.internal.sealed.RelayAnswer;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.sealed.RelayStatus;
import dev.propolis.protocol.internal.wire.Bytes;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.tee.TeeContext;
import dev.propolis.tee.TeeException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The relay TA as the broker has it: its identity, and a pool of its instances. */
public final class Relay implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Relay.class);

  private final TeeContext tee;
  private final VerifyingKey rootKey;
  private final Bytes publicKey;
  private final List<RelayInstance> instances;
  private volatile Tap tap = (publisher, origin, topic, envelope) -> List.of();

  Relay(TeeContext tee, VerifyingKey rootKey, Bytes publicKey, List<RelayInstance> instances) {
    this.tee = tee;
    this.rootKey = rootKey;
    this.publicKey = publicKey;
    this.instances = instances;
  }

  /** Opens every instance. The configured back end is the only one that is ever tried. */
  public static Relay start(
      ExtensionConfig.Tee config,
      VerifyingKey rootKey,
      Path home,
      Path state,
      AuthorizationServer server,
      MetricRegistry registry)
      throws StartException {
    TeeContext tee = openTee(config, home.resolve("native"), state);
    RelayChannel.Opener opener = () -> new TeeRelayChannel(tee, rootKey, config.cachedKeys());
    List<RelayChannel> channels = new ArrayList<>();
    try {
      while (channels.size() < config.instances()) {
        channels.add(opener.open());
      }
      RelayAnswer identity = channels.get(0).call(RelayOperation.identity());
      if (identity.status() != RelayStatus.OK) {
        throw new IOException(identity.status().description());
      }
      Bytes publicKey = Bytes.copyOf(identity.body());
      LOG.info(
          "Propolis relay on {} has the public key {}",
          config.simulator() ? "the simulator" : "OP-TEE",
          publicKey);
      List<RelayInstance> instances =
          IntStream.range(0, channels.size())
              .mapToObj(
                  i ->
                      new RelayInstance(
                          "propolis-relay-" + i,
                          channels.get(i),
                          opener,
                          server::fetchTime,
                          InstanceKeys.forInstance(i, config),
                          RelayMetrics.in(registry)))
              .toList();
      registry.gauge(
          "propolis.tee.queue",
          () -> () -> instances.stream().mapToInt(RelayInstance::waiting).sum());
      registry.gauge(
          "propolis.tee.ready",
          () -> () -> instances.stream().filter(RelayInstance::isReady).count());
      return new Relay(tee, rootKey, publicKey, instances);
    } catch (IOException e) {
      channels.forEach(RelayChannel::close);
      tee.close();
      throw new StartException("the relay TA does not open: " + e.getMessage());
    }
  }

  private static TeeContext openTee(ExtensionConfig.Tee config, Path nativeDir, Path state)
      throws StartException {
    try {
      if (!config.simulator()) {
        return TeeContext.optee(nativeDir, config.clientLibrary());
      }
      LOG.warn(
          "Propolis uses the TEE SIMULATOR. It gives no hardware protection: this host can read sealed topics");
      Path device = state.resolve("simulator");
      return config.simulatorHeapBytes() == 0
          ? TeeContext.simulator(nativeDir, device)
          : TeeContext.simulator(nativeDir, device, config.simulatorHeapBytes());
    } catch (TeeException e) {
      throw new StartException("the TEE is not available: " + e.getMessage());
    }
  }

  /** Completes when every instance has had the time. */
  public CompletableFuture<Void> firstReady() {
    return CompletableFuture.allOf(
        instances.stream().map(RelayInstance::firstReady).toArray(CompletableFuture<?>[]::new));
  }

  @Override
  public void close() {
    instances.forEach(RelayInstance::close);
    tee.close();
  }

  /** Returns the TEE, which stays open for as long as the relay does. */
  public TeeContext tee() {
    return tee;
  }

  public Bytes publicKey() {
    return publicKey;
  }

  public void setTap(Tap tap) {
    this.tap = tap;
  }

  Tap tap() {
    return tap;
  }

  RelayInstance instanceFor(String clientId) {
    return instances.get(Math.floorMod(clientId.hashCode(), instances.size()));
  }

  /**
   * Checks a hello as far as the host can. The TA checks it again; this gives the client a clear
   * answer even while the TA is waiting, and ties the hello to the connection's principal.
   */
  ClientKey check(byte[] encoded, String principal, Instant now) throws RefusedException {
    try {
      ClientKey key = new ClientKey(Hello.parse(encoded), rootKey);
      Grant grant = key.grant();
      if (!grant.principal().equals(principal)) {
        throw RefusedException.notAuthorized(
            RefusalReason.BAD_HELLO, "the hello is another principal's");
      }
      if (grant.relay() == null || !grant.relay().publicKey().equals(publicKey)) {
        throw RefusedException.notAuthorized(
            RefusalReason.BAD_HELLO,
            "the hello is for another relay; this broker's is not the enrolled one");
      }
      if (!now.isBefore(grant.expiresAt())) {
        throw RefusedException.notAuthorized(
            RefusalReason.BAD_HELLO, "the hello's grant has expired");
      }
      return key;
    } catch (FormatException | NotAuthenticException e) {
      throw RefusedException.notAuthorized(
          RefusalReason.BAD_HELLO, "the hello is refused: " + e.getMessage());
    }
  }
}

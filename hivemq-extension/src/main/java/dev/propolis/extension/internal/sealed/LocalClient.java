package dev.propolis.extension.internal.sealed;

import static java.util.Objects.requireNonNull;

import dev.propolis.extension.internal.broker.RefusedException;
import dev.propolis.protocol.internal.sealed.Envelope;
import dev.propolis.protocol.internal.sealed.Leg;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.sealed.RelayStatus;
import dev.propolis.protocol.internal.wire.FormatException;
import java.time.Instant;
import java.util.function.Consumer;

/**
 * A client of the relay that has no connection: a TA on this host. Its jobs keep their order, and
 * end on the relay instance's thread, with the converted envelope or the cause of a refusal.
 * Thread-safe.
 */
public final class LocalClient implements AutoCloseable {
  private final Relay relay;
  private final String principal;
  private final RelayInstance instance;
  private final ConnectionKeys keys;
  private volatile boolean closed;

  /** {@code number} spreads the clients of one principal over the relay's instances. */
  public LocalClient(Relay relay, String principal, int number) {
    this.relay = relay;
    this.principal = principal;
    RelayInstance pinned = relay.instanceFor(principal + ":" + number);
    instance = pinned;
    keys =
        new ConnectionKeys(
            pinned::keys,
            key ->
                pinned.submit(
                    new RelayJob(
                        RelayOperation.forget(key.id()), null, () -> true, false, result -> {})));
  }

  /** Takes a hello. The relay is given it with the first job that needs its key. */
  public synchronized void onHello(byte[] hello, Instant now) throws RefusedException {
    keys.adopt(relay.check(hello, principal, now));
  }

  /**
   * Has a stored envelope sealed for this client. {@code onFailed} hears if the fault is not the
   * message's.
   */
  public void open(
      String topic,
      byte[] storedEnvelope,
      Consumer<byte[]> onConverted,
      Consumer<String> onRefused,
      Consumer<String> onFailed) {
    ClientKey key = requireNonNull(keys.current(), "a hello comes first");
    try {
      Envelope stored = Envelope.parse(storedEnvelope, Leg.STORED);
      Consumer<byte[]> onHead = head -> onConverted.accept(stored.withHead(head));
      submit(RelayOperation.out(key.id(), topic, stored.head()), key, onHead, onRefused, onFailed);
    } catch (FormatException e) {
      // The relay refuses it too, and in its turn.
      submit(
          RelayOperation.out(key.id(), topic, new byte[0]), key, onConverted, onRefused, onFailed);
    }
  }

  /** Has an envelope under this client's newest key turned into a stored one. */
  public void store(
      String topic, byte[] upEnvelope, Consumer<byte[]> onConverted, Consumer<String> onRefused) {
    submit(
        RelayOperation.in(topic, upEnvelope),
        requireNonNull(keys.current(), "a hello comes first"),
        onConverted,
        onRefused,
        onRefused);
  }

  @Override
  public synchronized void close() {
    closed = true;
    keys.close();
  }

  private void submit(
      RelayOperation operation,
      ClientKey key,
      Consumer<byte[]> onConverted,
      Consumer<String> onRefused,
      Consumer<String> onFailed) {
    instance.submit(
        new RelayJob(
            operation,
            key,
            () -> closed,
            false,
            result -> {
              if (result.status() == RelayStatus.OK) {
                onConverted.accept(result.body());
              } else if (result.helloRefused()
                  || result.status() == RelayStatus.GRANT_EXPIRED
                  || result.status() == RelayStatus.INTERNAL) {
                onFailed.accept(result.status().description());
              } else {
                onRefused.accept(result.status().description());
              }
            }));
  }
}

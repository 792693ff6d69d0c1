package dev.propolis.proxy.internal.device;

import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAck;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisException;
import dev.propolis.client.internal.e2e.Mqtls;
import dev.propolis.client.internal.e2e.PublisherKeys;
import dev.propolis.client.internal.e2e.SubscriberKeys;
import dev.propolis.client.internal.incoming.Handlers;
import dev.propolis.client.internal.incoming.InboundQueue;
import dev.propolis.client.internal.incoming.Inbox;
import dev.propolis.client.internal.session.ConnectSettings;
import dev.propolis.client.internal.session.Goodbye;
import dev.propolis.client.internal.session.ReconnectSettings;
import dev.propolis.client.internal.session.Session;
import dev.propolis.client.internal.session.SessionSettings;
import dev.propolis.client.internal.support.Events;
import dev.propolis.client.internal.support.MqttMessages;
import dev.propolis.client.internal.transport.Connection;
import dev.propolis.client.internal.transport.Route;
import dev.propolis.proxy.internal.broker.BrokerAdapter;
import dev.propolis.proxy.internal.login.Logins;
import dev.propolis.proxy.internal.memory.HeapBudget;
import dev.propolis.proxy.internal.queries.LeavingSources;
import dev.propolis.proxy.internal.queries.QueryOutputs;
import dev.propolis.proxy.internal.queries.SharedClients;
import dev.propolis.proxy.internal.queries.StandIns;
import dev.propolis.proxy.internal.queries.VerifierStates;
import dev.propolis.proxy.internal.status.Status;
import dev.propolis.proxy.internal.store.SessionStore;
import io.netty.channel.Channel;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** What all local connections share. */
public final class Devices {

  // Padding adds under 4% to a large message, and the envelope a header and the properties.
  private static final int ENVELOPE_OVERHEAD = 64 * 1024;

  private static final long PAUSE_AT_BYTES = 128 * 1024;
  private static final long SMALLEST_QUEUE_BYTES = 64L << 20;

  final Logins logins;
  final Status status;
  final int maxPacketSize;
  final boolean provenance;

  final StandIns standIns;
  final SharedClients sharedClients = new SharedClients();
  final LeavingSources leavingSources = new LeavingSources();
  private final Duration maxSilence;
  private final VerifierStates verifierStates = new VerifierStates();
  private final Route route;
  private final SessionStore store;
  private final HeapBudget budget =
      new HeapBudget(Runtime.getRuntime().maxMemory(), System::nanoTime);
  final SessionOwners owners = new SessionOwners(budget.maxDevices());

  public Devices(
      Route route,
      Logins logins,
      SessionStore store,
      Status status,
      int maxPacketSize,
      boolean provenance,
      Duration maxSilence) {
    this.maxSilence = maxSilence;
    standIns = new StandIns(route, status);
    this.route = route;
    this.logins = logins;
    this.store = store;
    this.status = status;
    this.maxPacketSize = maxPacketSize;
    this.provenance = provenance;
  }

  /** Ends every connection. The future completes once the broker has their last messages. */
  public CompletableFuture<Void> disconnectAll() {
    standIns.close();
    return CompletableFuture.allOf(
        owners.all().stream()
            .map(
                device -> device.evict(new Refusal(Refusal.SHUTTING_DOWN, "the proxy is stopping")))
            .toArray(CompletableFuture[]::new));
  }

  public ReadGate gateFor(Channel channel) {
    return new ReadGate(channel, budget);
  }

  int maxEnvelopeSize() {
    return (int)
        Math.min(
            MqttMessages.LARGEST_PACKET, maxPacketSize + maxPacketSize / 16L + ENVELOPE_OVERHEAD);
  }

  /** Blocks until the broker has accepted the session. */
  Upstream connect(
      Logins.Accepted login,
      ConnectSettings settings,
      Deliveries deliveries,
      Consumer<PropolisException> onStopped)
      throws IOException {
    String clientId = login.clientId();
    SessionStore.Folder folder = store.open(login.storedAs(), settings.sessionExpiry());
    Session session = null;
    CompletableFuture<QueryOutputs> queries = new CompletableFuture<>();
    try {
      Connection connection =
          new Connection(route, mqtt -> new BrokerAdapter(mqtt, budget, deliveries::onRelease));
      Duration maxAge = Inbox.Settings.usualMaxAge(settings.sessionExpiry());
      session =
          new Session(
              new SessionSettings(
                  settings,
                  ReconnectSettings.NEVER,
                  new Inbox.Settings(
                      new Handlers(
                          received ->
                              deliveries.deliver(
                                  received, folder.subscriptionIds(), queries.join())),
                      !settings.sessionExpiry().isZero(),
                      maxAge,
                      folder.marksFile()),
                  new InboundQueue.Limits(
                      PAUSE_AT_BYTES, Math.max(SMALLEST_QUEUE_BYTES, 2L * maxPacketSize)),
                  new Mqtls.Settings(
                      new PublisherKeys(), new SubscriberKeys(maxAge, folder.keyFile()), null)),
              login,
              connection,
              new Events(
                  event -> {
                    if (event.kind() == ClientEvent.Kind.STOPPED) {
                      event.cause().ifPresent(onStopped);
                    } else {
                      status.onEvent(clientId, event);
                    }
                  }));
      session.sources().waitFor(() -> standIns.ended(login.principal()));
      queries.complete(
          new QueryOutputs(
              clientId,
              session,
              new QueryOutputs.Settings(
                  maxSilence, !settings.sessionExpiry().isZero(), verifierStates),
              (topic, payload) -> deliveries.tell(topic, payload, folder.subscriptionIds())));
      queries.join().start();
      Mqtt5ConnAck connAck = session.connect().join();
      folder.onConnected(settings.sessionExpiry(), connAck.isSessionPresent());
      return new Upstream(
          clientId,
          session,
          (BrokerAdapter) connection.exchanges(),
          connAck,
          folder,
          login,
          queries.join());
    } catch (IOException | RuntimeException e) {
      if (session != null) {
        session.disconnect(Goodbye.NORMAL).join();
      }
      folder.abandon();
      throw e;
    }
  }
}

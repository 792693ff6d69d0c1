package dev.propolis.it.model;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.client.Message;
import dev.propolis.client.Qos;
import dev.propolis.client.internal.replay.Arrival;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.ProxyProcess;
import dev.propolis.it.support.StockClient;
import dev.propolis.it.support.StockProgram;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** An actor that is a stock client behind the proxy. */
final class ProxiedActor extends Actor {
  private static final List<Qos> QOS =
      List.of(Qos.AT_MOST_ONCE, Qos.AT_LEAST_ONCE, Qos.EXACTLY_ONCE);

  private final StockProgram program;
  private final ProxyProcess proxy;
  private final List<StockClient> clients = new ArrayList<>();
  private StockClient client;

  ProxiedActor(Principal principal, StockProgram program, ProxyProcess proxy) {
    super(principal);
    this.program = program;
    this.proxy = proxy;
  }

  @Override
  boolean isHere() {
    return client != null;
  }

  @Override
  void arrive() throws IOException {
    client =
        program
            .client(principal, proxy.port)
            .lasting("model")
            .onMessage(this::receive)
            .onOutage(this::onOutage);
    clients.add(client);
    client.connect();
  }

  @Override
  void subscribe(String filter, Qos qos) {
    client.subscribe(filter, QOS.indexOf(qos));
  }

  @Override
  void unsubscribe(String filter) {
    client.unsubscribe(filter);
  }

  @Override
  CompletableFuture<Void> publish(Message message) {
    return client.publish(
        message.topic(),
        new String(message.payload(), ISO_8859_1),
        QOS.indexOf(message.qos()),
        message.retain(),
        message.userProperties().stream()
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
  }

  /** A stock client cannot ask for a token, but each login gets a new one. */
  @Override
  void renew() {
    client.reconnect();
  }

  @Override
  Collection<?> heard() {
    return clients.stream().flatMap(each -> each.history.stream()).toList();
  }

  @Override
  void verifyEvents() throws IOException {
    assertThat(proxy.metrics()).doesNotContain("kind=\"handler_failed\"", "kind=\"too_old\"");
  }

  @Override
  public void close() {
    if (client != null) {
      client.close();
      client = null;
    }
  }

  private void receive(StockClient.Arrival message) {
    arrivals.add(
        new Arrival(
            Integer.parseInt((String) message.properties().get(Sent.NUMBER)),
            message.retain(),
            QOS.get(message.qos()),
            message.level(),
            message.topic()));
  }
}

package dev.propolis.proxy.internal.queries;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the proxy knows of a client's connections without the broker's word. */
class SharedClientsTest {
  private final SharedClients clients = new SharedClients();
  private final List<String> told = new ArrayList<>();

  private void connect(String principal, String connection) {
    clients.add(principal, () -> told.add(connection));
  }

  @Test
  void eachConnectionThatHasAnotherBesideItIsToldOnce() {
    connect("bed1", "subscriber");
    connect("bed2", "stranger");
    connect("bed1", "publisher");
    clients.remove("bed1");
    connect("bed1", "next publisher");

    assertThat(told).containsExactly("subscriber", "publisher", "next publisher");
  }

  @Test
  void connectionsThatTakeTurnsAreNotTold() {
    connect("bed1", "first");
    clients.remove("bed1");
    connect("bed1", "second");

    assertThat(told).isEmpty();
  }
}

package dev.propolis.it.containers;

import static dev.propolis.it.support.Collector.text;
import static dev.propolis.it.support.Collector.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.propolis.client.ClientEvent;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.it.docs.Page;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Command;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.tls.internal.pem.PemTrust;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocket;

/**
 * Renews both servers' certificates, and then changes both CAs, by the commands of the manual,
 * while a client that is never restarted sends messages.
 */
final class CertificateChanges {
  private static final String PAGE = "docs/operating/certificates.md";

  private final Path site;
  private final Path devices;
  private final int serverPort;
  private final int brokerPort;
  private final Program broker;
  private final Path serverCas;
  private final Path brokerCas;

  /** The broker runs on the site's own copy of its files, which stands for copying them. */
  CertificateChanges(Path site, Path devices, int serverPort, int brokerPort, Program broker) {
    this.site = site;
    this.devices = devices;
    this.serverPort = serverPort;
    this.brokerPort = brokerPort;
    this.broker = broker;
    serverCas = site.resolve("clients/as-ca.pem");
    brokerCas = site.resolve("clients/broker-edge-ca.pem");
  }

  void run() throws Exception {
    Path untouched = newDevice("untouched");
    Path enrolled = enrolledDevice();
    List<ClientEvent> events = new CopyOnWriteArrayList<>();
    try (PropolisClient steady =
        Principal.connect(PropolisClient.builder(newDevice("steady")).onEvent(events::add))) {
      Collector<ReceivedMessage> received = Collector.subscribe(steady, "steady");
      AtomicBoolean ended = new AtomicBoolean();
      CompletableFuture<Integer> sent =
          CompletableFuture.supplyAsync(
              () -> sendUntil(steady, ended), task -> new Thread(task).start());
      try {
        renew(untouched, enrolled);
        changeCas(untouched);
      } finally {
        ended.set(true);
      }
      assertThat(sent.get()).isPositive();
      for (int i = 0; i < sent.get(); i++) {
        assertThat(text(received.next())).isEqualTo("" + i);
      }
      assertThat(events).isEmpty();
    }
  }

  private void renew(Path untouched, Path enrolled) throws Exception {
    X509Certificate first = shownByBroker();
    Path pin =
        Files.writeString(
            devices.resolve("pin.pem"),
            "-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n"
                .formatted(Base64.getMimeEncoder().encodeToString(first.getEncoded())));
    admin("broker", "tls-key", "edge", pin);
    exchange(enrolled);

    awaitNewCertificates("Renew a certificate", "--server", "--server --new-key");
    assertThat(shownByBroker().getPublicKey())
        .as("the key that clients expect")
        .isEqualTo(first.getPublicKey());
    exchange(untouched);
    exchange(enrolled);
  }

  private void changeCas(Path untouched) throws Exception {
    // As on a site that an earlier release has set up.
    Files.move(site.resolve("ca-keys"), devices.resolve("lost keys"));
    Command.run("certificate", "renew", "--dir", site, "--broker", "edge")
        .failedWith("certificate add-ca");

    follow("1. Add the new CA", "", "");
    Path updated = newDevice("updated");
    exchange(untouched);
    exchange(updated);
    broker.awaitOutput("Propolis has reloaded its configuration");

    assertThat(awaitNewCertificates("3. Change to the new CA", "", ""))
        .contains("expect the OLD key");
    assertThatThrownBy(() -> exchange(updated)).hasMessageContaining("not the pinned one");
    admin("broker", "tls-key", "edge", site.resolve("brokers/edge/tls.pem"));
    exchange(updated);
    assertThatThrownBy(() -> exchange(untouched)).hasMessageContaining("not from a trusted CA");

    follow("4. Drop the old CA", "", "");
    assertThat(PemTrust.certificates("CA file", serverCas)).hasSize(1);
    assertThat(PemTrust.certificates("CA file", brokerCas)).hasSize(1);
    exchange(newDevice("later"));
  }

  private String awaitNewCertificates(String heading, String text, String replacement)
      throws Exception {
    X509Certificate ofServer = shownAt(serverPort, serverCas);
    X509Certificate ofBroker = shownByBroker();
    String output = follow(heading, text, replacement);
    await()
        .atMost(Program.PATIENCE)
        .pollInterval(Duration.ofMillis(500))
        .until(
            () ->
                !shownAt(serverPort, serverCas).equals(ofServer)
                    && !shownByBroker().equals(ofBroker));
    return output;
  }

  private String follow(String heading, String text, String replacement) throws IOException {
    StringBuilder output = new StringBuilder();
    String script =
        Page.read(PAGE).script(heading).replace("ward-3", "edge").replace(text, replacement);
    for (String line : script.lines().toList()) {
      Object[] words =
          Stream.of(line.split(" ", -1))
              .skip(1)
              .map(word -> word.equals("D") ? site : word)
              .toArray();
      output.append(Command.run(words).succeeded().stdout());
    }
    return output.toString();
  }

  private X509Certificate shownByBroker() throws IOException {
    return shownAt(brokerPort, brokerCas);
  }

  private static X509Certificate shownAt(int port, Path cas) throws IOException {
    try (SSLSocket socket =
        (SSLSocket)
            PemTrust.context(PemTrust.trustManagers(cas))
                .getSocketFactory()
                .createSocket("127.0.0.1", port)) {
      return (X509Certificate) socket.getSession().getPeerCertificates()[0];
    }
  }

  /** Returns the file of a new client, copied with the CAs as they are now. */
  private Path newDevice(String name) throws IOException {
    admin("client", "add", name, "--pub", name, "--sub", name);
    Path folder = Files.createDirectories(devices.resolve(name));
    for (Path file :
        List.of(site.resolve("clients/" + name + ".properties"), serverCas, brokerCas)) {
      Files.copy(file, folder.resolve(file.getFileName()));
    }
    // Only a token for an asymmetric key comes with the broker's key.
    return Files.writeString(
        folder.resolve(name + ".properties"), "proof.key=ed25519\n", StandardOpenOption.APPEND);
  }

  /** It takes only the certificates that the server's identity key vouches for. */
  private Path enrolledDevice() throws Exception {
    Path file = newDevice("enrolled");
    Files.writeString(
        file, Files.readString(file).replaceFirst("as\\.url=.*", "as.port=" + serverPort));
    exchange(file);
    assertThat(file).content().contains("as.key");
    return file;
  }

  private void admin(Object... words) throws IOException {
    Command.run(Stream.concat(Stream.of("admin", "--dir", site), Stream.of(words)).toArray())
        .succeeded();
  }

  private static void exchange(Path file) throws Exception {
    String topic = file.getParent().getFileName().toString();
    try (PropolisClient client = Principal.connect(PropolisClient.builder(file))) {
      Collector<ReceivedMessage> messages = Collector.subscribe(client, topic);
      client.publish(topic, utf8("72 bpm"));
      assertThat(text(messages.next())).isEqualTo("72 bpm");
    }
  }

  private static int sendUntil(PropolisClient client, AtomicBoolean ended) {
    int count = 0;
    while (!ended.get()) {
      client.publish("steady", utf8(count++));
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    }
    return count;
  }
}

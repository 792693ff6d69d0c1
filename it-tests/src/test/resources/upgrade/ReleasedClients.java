import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.client.ClientEvent;
import dev.propolis.client.Message;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.PropolisClientBuilder;
import dev.propolis.client.PropolisException;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.tls.internal.pem.PemTrust;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** UpgradeIT runs this against the release's jars, so it must keep to the release's API. */
public final class ReleasedClients {
  private static final List<String> LEVELS = List.of("plain", "sealed", "e2e");

  private final Path dir;

  private ReleasedClients(Path dir) {
    this.dir = dir;
  }

  public static void main(String[] arguments) throws Exception {
    ReleasedClients clients = new ReleasedClients(Path.of(arguments[1]));
    switch (arguments[0]) {
      case "leave" -> clients.leaveMessages();
      case "publish" -> clients.publish();
      case "subscribe" -> clients.subscribe(arguments[2]);
      case "return" -> clients.comeBack();
      default -> throw new IllegalArgumentException(arguments[0]);
    }
  }

  /** Leaves queued and retained messages, and prints when the token of the brief ones ends. */
  private void leaveMessages() throws Exception {
    try (PropolisClient revoked = connect(builder("revoked"))) {
      retain(revoked, "sealed/revoked");
    }
    admin("/clients/revoked/revoke", Map.of());

    // A rule that expires shortens the whole token, if it has at least 30 seconds left.
    Instant end = Instant.now().plusSeconds(45);
    admin(
        "/clients/brief/rules",
        Map.of("effect", "allow", "action", "pub", "filter", "x", "expires_at", end.toString()));
    try (PropolisClient brief = connect(builder("brief"))) {
      for (String topic : List.of("plain/ended", "sealed/ended", "sealed/kept")) {
        retain(brief, topic);
      }
    }

    try (PropolisClient nurse =
        connect(builder("nurse").persistentSession(Duration.ofHours(1), message -> {}))) {
      for (String level : LEVELS) {
        nurse.subscribe(level + "/queued", Qos.AT_LEAST_ONCE, message -> {});
      }
    }
    try (PropolisClient device = connect(builder("device"))) {
      for (String level : LEVELS) {
        device.publish(level + "/queued", (level + " reading").getBytes(UTF_8));
      }
      retain(device, "plain/state");
      retain(device, "sealed/state");
    }
    System.out.println(end);
  }

  private void publish() {
    try (PropolisClient device = connect(builder("device"))) {
      LEVELS.forEach(level -> device.publish(level + "/old", level.getBytes(UTF_8)));
    }
  }

  /** Prints what it gets, and then why its connection has ended. */
  private void subscribe(String level) throws InterruptedException {
    BlockingQueue<ClientEvent> events = new LinkedBlockingQueue<>();
    try (PropolisClient device =
        connect(
            builder("device")
                .clientIdSuffix(level)
                .persistentSession(Duration.ofHours(1), message -> {})
                .onEvent(events::add))) {
      for (String topic : List.of("plain/to-" + level, level + "/new")) {
        device.subscribe(topic, Qos.AT_LEAST_ONCE, message -> System.out.println(message.topic()));
      }
      System.out.println("subscribed");
      System.out.println(events.take());
    }
  }

  /** After a rollback, prints the queued and the retained messages, and who gets in. */
  private void comeBack() throws Exception {
    BlockingQueue<ReceivedMessage> messages = new LinkedBlockingQueue<>();
    try (PropolisClient nurse =
        connect(builder("nurse").persistentSession(Duration.ofHours(1), messages::add))) {
      List<String> retained = List.of("plain/state", "sealed/state");
      retained.forEach(topic -> nurse.subscribe(topic, Qos.AT_LEAST_ONCE, messages::add));
      Set<String> awaited = new HashSet<>(retained);
      LEVELS.forEach(level -> awaited.add(level + "/queued"));
      while (!awaited.isEmpty()) {
        ReceivedMessage message = messages.take();
        if (awaited.remove(message.topic())) {
          System.out.println(new String(message.payload(), UTF_8));
        }
      }
    }
    tryToConnect("revoked");
    tryToConnect("brief");
    admin("/clients/brief/revoke", Map.of());
    tryToConnect("brief");
  }

  private void tryToConnect(String name) {
    try (PropolisClient client = builder(name).build()) {
      client.connect();
      System.out.println(name + " connects");
    } catch (PropolisException e) {
      System.out.println(
          name + (e.getMessage().contains("invalid_client") ? " is refused" : ": " + e));
    }
  }

  private PropolisClientBuilder builder(String name) {
    return PropolisClient.builder(dir.resolve("clients/" + name + ".properties"));
  }

  private static PropolisClient connect(PropolisClientBuilder builder) {
    PropolisClient client = builder.build();
    client.connect();
    return client;
  }

  private static void retain(PropolisClient client, String topic) {
    client.publish(Message.builder(topic).payload(topic.getBytes(UTF_8)).retain(true).build());
  }

  private void admin(String path, Map<String, Object> body) throws Exception {
    Map<String, Object> stack = JSONObjectUtils.parse(Files.readString(dir.resolve("stack.json")));
    String token = Files.readString(dir.resolve("as/admin-token")).strip();
    HttpResponse<String> answer =
        HttpClient.newBuilder()
            .sslContext(PemTrust.context(PemTrust.trustManagers(dir.resolve("ca.pem"))))
            .build()
            .send(
                HttpRequest.newBuilder(URI.create(stack.get("as_url") + "/admin/v1" + path))
                    .header("Authorization", "Bearer " + token)
                    .header("Content-Type", "application/json")
                    .POST(HttpRequest.BodyPublishers.ofString(JSONObjectUtils.toJSONString(body)))
                    .build(),
                HttpResponse.BodyHandlers.ofString());
    if (answer.statusCode() / 100 != 2) {
      throw new IOException(answer.body());
    }
  }
}

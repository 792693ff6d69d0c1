package dev.propolis.it.bridge;

import static org.awaitility.Awaitility.await;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.propolis.it.support.Program;
import dev.propolis.tools.internal.common.LoopbackPorts;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler;
import org.apache.kafka.common.serialization.StringDeserializer;

/** A real single-node Kafka, in a process of its own on loopback. */
final class Kafka implements AutoCloseable {
  private final int port = LoopbackPorts.reserveAny();
  private final int oauthPort = LoopbackPorts.reserveAny();
  private final RSAKey tokenKey;
  private final URI jwks;
  private final Path settings;
  private Program process;

  /** Formats the storage if it is new, and then is the server, which spares a JVM's start. */
  static final class Node {
    private Node() {}

    public static void main(String[] arguments) {
      kafka.tools.StorageTool.execute(
          new String[] {
            "format", "--ignore-formatted", "-t", "cHJvcG9saXMtdGVzdHMtMQ", "-c", arguments[0]
          },
          System.out);
      kafka.Kafka.main(arguments);
    }
  }

  Kafka(Path home) throws IOException, JOSEException {
    tokenKey = new RSAKeyGenerator(2048).keyID("test").generate();
    jwks = Files.writeString(home.resolve("jwks.json"), new JWKSet(tokenKey).toString()).toUri();
    settings =
        Files.writeString(
            home.resolve("server.properties"),
            """
            process.roles=broker,controller
            node.id=1
            controller.quorum.voters=1@127.0.0.1:%2$d
            listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d,SASL_PLAINTEXT://127.0.0.1:%4$d
            listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT
            sasl.enabled.mechanisms=OAUTHBEARER
            listener.name.sasl_plaintext.oauthbearer.sasl.jaas.config=%5$s required;
            listener.name.sasl_plaintext.oauthbearer.sasl.server.callback.handler.class=%6$s
            sasl.oauthbearer.jwks.endpoint.url=%7$s
            sasl.oauthbearer.expected.issuer=test
            sasl.oauthbearer.expected.audience=kafka
            auto.create.topics.enable=false
            controller.listener.names=CONTROLLER
            log.dirs=%3$s
            log.cleaner.enable=false
            num.partitions=3
            broker.heartbeat.interval.ms=500
            broker.session.timeout.ms=4000
            """
                .formatted(
                    port,
                    LoopbackPorts.reserveAny(),
                    home.resolve("data"),
                    oauthPort,
                    OAuthBearerLoginModule.class.getName(),
                    OAuthBearerValidatorCallbackHandler.class.getName(),
                    jwks));
  }

  String address() {
    return "127.0.0.1:" + port;
  }

  /** This listener takes nobody without a {@link #token}. */
  String oauthAddress() {
    return "127.0.0.1:" + oauthPort;
  }

  String token() throws JOSEException {
    SignedJWT token =
        new SignedJWT(
            new JWSHeader.Builder(JWSAlgorithm.RS256).keyID(tokenKey.getKeyID()).build(),
            new JWTClaimsSet.Builder()
                .issuer("test")
                .audience("kafka")
                .subject("bridge")
                .issueTime(Date.from(Instant.now().minusSeconds(1)))
                .expirationTime(Date.from(Instant.now().plusSeconds(3600)))
                .build());
    token.sign(new RSASSASigner(tokenKey));
    return token.serialize();
  }

  void create(String... topics) throws Exception {
    Map<String, Object> client =
        Map.of(
            "bootstrap.servers",
            address(),
            "default.api.timeout.ms",
            (int) Program.PATIENCE.toMillis());
    try (Admin admin = Admin.create(client)) {
      admin
          .createTopics(Stream.of(topics).map(topic -> new NewTopic(topic, 3, (short) 1)).toList())
          .all()
          .get();
    }
  }

  /** Returns at once. Clients wait for it by themselves. */
  void start() throws IOException {
    process =
        new Program(
            Program.server(
                Program.jdkTool("java"),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx512m",
                "-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=" + jwks,
                "-cp",
                System.getProperty("java.class.path"),
                Node.class.getName(),
                settings.toString()));
  }

  /** Reads a topic from its start, until the records so far are enough. */
  List<ConsumerRecord<String, String>> read(
      String topic, Predicate<List<ConsumerRecord<String, String>>> enough) {
    List<ConsumerRecord<String, String>> records = new ArrayList<>();
    try (KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(
            Map.of("bootstrap.servers", address(), "auto.offset.reset", "earliest"),
            new StringDeserializer(),
            new StringDeserializer())) {
      consumer.assign(IntStream.range(0, 3).mapToObj(i -> new TopicPartition(topic, i)).toList());
      await(topic)
          .atMost(Program.PATIENCE)
          .pollInSameThread()
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(200)).forEach(records::add);
                return enough.test(records);
              });
    }
    return records;
  }

  /** Ends it as {@code kill -9} does. */
  void kill() throws IOException {
    if (process != null) {
      process.handle().destroyForcibly();
      process.close();
      process = null;
    }
  }

  @Override
  public void close() throws IOException {
    kill();
  }
}

package dev.propolis.it.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.client.stream.DeployedQuery;
import dev.propolis.engine.Readings;
import dev.propolis.engine.internal.ta.StreamTa;
import dev.propolis.it.support.Collector;
import dev.propolis.it.support.Principal;
import dev.propolis.it.support.Program;
import dev.propolis.it.support.TestStack;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.WindowResult;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A query on a stack's broker, with a consumer that verifies all of its results. Its role has its
 * name, and its topics are under {@code sealed/NAME/}.
 */
public final class LiveQuery implements AutoCloseable {
  TestStack stack;
  final String name;
  private Collector<ReceivedMessage> messages;
  private final List<PropolisClient> clients = new ArrayList<>();
  private final List<WindowResult> results = new ArrayList<>();
  private ResultVerifier verifier;
  private boolean deployed;

  public LiveQuery(TestStack stack, String name) throws Exception {
    this.stack = stack;
    this.name = name;
    stack.api("POST", "/roles", "name", name);
  }

  public String topicOf(String source) {
    return "sealed/" + name + "/in/" + source;
  }

  public String output() {
    return "sealed/" + name + "/out";
  }

  public Principal addSource(String suffix) throws Exception {
    Principal source = stack.add(name + "-" + suffix, topicOf(name + "-" + suffix));
    stack.api("PUT", "/roles/" + name + source.route());
    return source;
  }

  /** Returns a client that is closed with this query. */
  public PropolisClient connect(Principal principal) {
    PropolisClient client = principal.connect();
    clients.add(client);
    return client;
  }

  /** {@code options} has names and values in turn. */
  public void deploy(String sql, Object... options) throws Exception {
    start(sql, options);
    watch();
  }

  /** Deploys it without a consumer. */
  public void start(String sql, Object... options) throws Exception {
    stack.api(
        "POST",
        queries(),
        Stream.concat(
                Stream.of("name", name, "sql", sql, "role", name, "output_topic", output()),
                Stream.of(options))
            .toArray());
    deployed = true;
    awaitState("running");
  }

  public void deploySelect(String select, Object... options) throws Exception {
    deploy(Readings.sql(topicOf("+"), select), options);
  }

  /** Starts the consumer, and returns once it has had a checkpoint from which it can verify. */
  void watch() throws Exception {
    messages = new Collector<>();
    PropolisClient consumer =
        connect(
            verifier == null
                ? stack.add(name + "-consumer", output())
                : new Principal(stack, name + "-consumer"));
    DeployedQuery query = consumer.describeQuery(name, 0);
    verifier =
        ResultVerifier.builder(
                query.rootKey(),
                query.manifest(),
                after -> consumer.describeQuery(name, after).memberships())
            .maxDelay(Program.PATIENCE)
            .build();
    consumer.subscribe(output(), Qos.AT_LEAST_ONCE, messages);
    while (!verifier.isFollowing()) {
      readMessage();
    }
  }

  /** Goes on with a new consumer, after its stack has been started again. */
  void moveTo(TestStack restarted) throws Exception {
    closeClients();
    stack = restarted;
    watch();
  }

  ReceivedMessage readMessage() throws Exception {
    ReceivedMessage message = messages.next();
    results.addAll(verifier.accept(message.payload()));
    return message;
  }

  /** Returns the verified result for the window that holds this event time. */
  public WindowResult resultAt(long time) throws Exception {
    // The log keeps coming while a result does not.
    Instant deadline = Instant.now().plus(Program.PATIENCE);
    while (results.stream().noneMatch(result -> Readings.covers(result, time))) {
      assertThat(Instant.now()).as("the wait for a result after %s", results).isBefore(deadline);
      readMessage();
    }
    return results.stream()
        .filter(result -> Readings.covers(result, time))
        .findFirst()
        .orElseThrow();
  }

  void awaitState(String state) {
    await()
        .atMost(Program.PATIENCE)
        .untilAsserted(
            () ->
                assertThat(JSONObjectUtils.getJSONObject(status(), "broker"))
                    .containsEntry("state", state));
  }

  /**
   * Waits until the broker has applied the roles as they are now, and returns from which event
   * time.
   */
  long awaitMembership(int sources) throws Exception {
    Map<String, Object> status =
        await()
            .atMost(Program.PATIENCE)
            .until(
                this::status,
                now ->
                    now.get("membership") instanceof Map<?, ?> signed
                        && now.get("broker") instanceof Map<?, ?> broker
                        && signed.get("sources").equals((long) sources)
                        && signed.get("version").equals(broker.get("membership")));
    return Instant.parse((String) JSONObjectUtils.getJSONObject(status, "membership").get("from"))
        .toEpochMilli();
  }

  /** Returns the simulator's processes that run the stream TA for this stack's broker. */
  static List<ProcessHandle> instancesOn(TestStack stack) {
    return stack
        .process("broker_pid")
        .children()
        .filter(child -> child.info().commandLine().orElse("").contains(StreamTa.TA_UUID + ".sim"))
        .toList();
  }

  void closeClients() {
    clients.forEach(PropolisClient::close);
    clients.clear();
  }

  @Override
  public void close() throws IOException {
    closeClients();
    withdraw();
  }

  /** It can be deployed again afterwards. */
  public void withdraw() throws IOException {
    results.clear();
    if (deployed) {
      deployed = false;
      try {
        stack.api("DELETE", queries() + "/" + name);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
    await().atMost(Program.PATIENCE).until(() -> instancesOn(stack).isEmpty());
  }

  private Map<String, Object> status() throws Exception {
    return stack.api("GET", queries() + "/" + name);
  }

  private String queries() {
    return "/brokers/" + stack.get("audience") + "/queries";
  }
}

package dev.propolis.tools.internal.kafka;

import static java.util.Objects.requireNonNull;

import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.bridge.Filters;
import dev.propolis.tools.internal.bridge.Lifetime;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.stream.Bounds;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Forwards opened messages and verified results from many brokers to Kafka. */
public final class KafkaBridge {
  /** One broker, and what to take from it. */
  public record Edge(Path config, List<String> filters, List<String> queries) {
    String name() {
      return String.valueOf(config.getFileName()).replaceFirst("\\.properties$", "");
    }
  }

  private final String name;
  private final @Nullable Path state;
  private final Bounds bounds;
  private final Lifetime lifetime = new Lifetime();
  private final List<PropolisClient> clients = new ArrayList<>();
  private final List<ResultForwarder> queries = new ArrayList<>();

  /** The {@code state} folder keeps each query's place. */
  public KafkaBridge(String name, @Nullable Path state, Bounds bounds) {
    this.name = name;
    this.state = state;
    this.bounds = bounds;
  }

  /** Returns the failure that has ended the bridge. */
  public CommandException run(
      List<Edge> edges, Path kafka, String messagesTopic, String resultsTopic)
      throws IOException, CommandException, InterruptedException, ExecutionException {
    check(edges);
    requireKafka();
    Set<String> topics = new LinkedHashSet<>();
    if (edges.stream().anyMatch(edge -> !edge.filters.isEmpty())) {
      topics.add(messagesTopic);
    }
    if (edges.stream().anyMatch(edge -> !edge.queries.isEmpty())) {
      topics.add(resultsTopic);
    }
    try (KafkaSink sink = new KafkaSink(kafka, topics, lifetime)) {
      for (Edge edge : edges) {
        if (!edge.filters.isEmpty()) {
          forwardMessages(edge, sink, messagesTopic);
        }
        for (String query : edge.queries) {
          forwardResults(edge, query, sink, resultsTopic);
        }
      }
      return lifetime.await(
          () -> {
            sink.reportStall();
            queries.forEach(ResultForwarder::checkAlive);
          });
    } finally {
      clients.forEach(PropolisClient::close);
    }
  }

  /** The launcher adds these jars for this command alone, and an installation may omit them. */
  private static void requireKafka() throws CommandException {
    if (KafkaBridge.class.getResource("/org/apache/kafka/clients/producer/Producer.class")
        == null) {
      throw new CommandException(
          "Kafka's client is missing; restore the folder lib/kafka of this installation");
    }
  }

  private void check(List<Edge> edges) throws CommandException {
    Administrator.checkName(name);
    Set<String> names = new HashSet<>();
    for (Edge edge : edges) {
      if (!names.add(edge.name())) {
        throw new CommandException(
            "two --config files are named "
                + Printable.of(edge.name())
                + ", and records could not tell their brokers apart");
      } else if (edge.filters.isEmpty() && edge.queries.isEmpty()) {
        throw new CommandException("--config " + edge.config + " is followed by no -t or --query");
      } else if (state == null && !edge.queries.isEmpty()) {
        throw new CommandException("--query needs --state");
      } else if (Set.copyOf(edge.queries).size() < edge.queries.size()) {
        // Its two connections would take the session from each other without end.
        throw new CommandException("--config " + edge.config + " has the same --query twice");
      }
      Filters.parse(edge.filters);
      for (String query : edge.queries) {
        Administrator.checkName(query);
      }
    }
  }

  private void forwardMessages(Edge edge, KafkaSink sink, String messagesTopic)
      throws CommandException {
    Consumer<ReceivedMessage> forwarder =
        new MessageForwarder(edge.name(), Filters.parse(edge.filters), sink, messagesTopic);
    PropolisClient client = lifetime.client(edge.config, name, forwarder).build();
    clients.add(client);
    List<Runnable> steps = new ArrayList<>(List.of(client::connect));
    edge.filters.forEach(
        filter -> steps.add(() -> client.subscribe(filter, Qos.AT_LEAST_ONCE, forwarder)));
    steps.add(() -> System.err.println("forwarding messages from " + Printable.of(edge.name())));
    lifetime.start(edge.config, steps);
  }

  /** A query has a connection of its own, so that a backlog of messages does not make it late. */
  private void forwardResults(Edge edge, String query, KafkaSink sink, String resultsTopic)
      throws IOException {
    Path place =
        PrivateFiles.createFolder(requireNonNull(state).resolve(edge.name()))
            .resolve(query + ".state");
    ResultForwarder forwarder =
        new ResultForwarder(
            query, place, bounds, new ResultRecords(edge.name(), query, sink, resultsTopic));
    PropolisClient client = lifetime.client(edge.config, name + "-" + query, forwarder).build();
    clients.add(client);
    queries.add(forwarder);
    lifetime.start(
        edge.config,
        List.of(
            () -> forwarder.prepare(client),
            client::connect,
            () -> client.subscribe(forwarder.outputTopic(), Qos.AT_LEAST_ONCE, forwarder),
            () ->
                System.err.println(
                    "forwarding the query " + query + " from " + Printable.of(edge.name()))));
  }
}

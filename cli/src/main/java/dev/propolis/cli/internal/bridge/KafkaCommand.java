package dev.propolis.cli.internal.bridge;

import static java.util.Objects.requireNonNull;

import dev.propolis.cli.internal.stream.Bounds;
import dev.propolis.client.PropolisClient;
import dev.propolis.client.Qos;
import dev.propolis.client.ReceivedMessage;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.PrivateFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code propolis bridge kafka}. */
@Command(
    name = "kafka",
    description = "Forward opened messages and verified results from many brokers to Kafka.")
final class KafkaCommand implements Callable<Integer> {
  /** One broker, and what to take from it. */
  static final class Edge {
    @Option(
        names = "--config",
        required = true,
        paramLabel = "FILE",
        description =
            "A client's properties file. Its name stands for the broker in each record. Repeat it for each broker.")
    Path config;

    @Option(
        names = {"-t", "--topic"},
        paramLabel = "FILTER",
        description = "Messages to take from that broker. Can be repeated.")
    List<String> filters = new ArrayList<>();

    @Option(
        names = "--query",
        paramLabel = "NAME",
        description = "A query of that broker. Can be repeated.")
    List<String> queries = new ArrayList<>();

    String name() {
      return String.valueOf(config.getFileName()).replaceFirst("\\.properties$", "");
    }
  }

  @Option(
      names = "--kafka",
      required = true,
      paramLabel = "FILE",
      description = "A Kafka producer's properties file.")
  Path kafka;

  @Option(
      names = "--state",
      paramLabel = "FOLDER",
      description = "Where each query's place is kept. --query needs it.")
  @Nullable Path state;

  @Option(
      names = "--messages-topic",
      paramLabel = "TOPIC",
      description = "Default: propolis.messages.")
  String messagesTopic = "propolis.messages";

  @Option(
      names = "--results-topic",
      paramLabel = "TOPIC",
      description = "Default: propolis.results.")
  String resultsTopic = "propolis.results";

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "Tells this bridge's sessions from another's. Default: kafka.")
  String name = "kafka";

  @Mixin Bounds bounds;

  @ArgGroup(exclusive = false, multiplicity = "1..*")
  List<Edge> edges;

  private final Lifetime lifetime = new Lifetime();
  private final List<PropolisClient> clients = new ArrayList<>();
  private final List<ResultForwarder> queries = new ArrayList<>();

  @Override
  public Integer call()
      throws IOException, CommandException, InterruptedException, ExecutionException {
    check();
    try (KafkaSink sink = new KafkaSink(kafka, lifetime)) {
      for (Edge edge : edges) {
        if (!edge.filters.isEmpty()) {
          forwardMessages(edge, sink);
        }
        for (String query : edge.queries) {
          forwardResults(edge, query, sink);
        }
      }
      throw lifetime.await(
          () -> {
            sink.reportStall();
            queries.forEach(ResultForwarder::checkAlive);
          });
    } finally {
      clients.forEach(PropolisClient::close);
    }
  }

  private void check() throws CommandException {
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

  private void forwardMessages(Edge edge, KafkaSink sink) throws CommandException {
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
  private void forwardResults(Edge edge, String query, KafkaSink sink) throws IOException {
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

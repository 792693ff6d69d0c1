package dev.propolis.cli.internal.bridge;

import dev.propolis.cli.internal.stream.BoundsOptions;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.kafka.KafkaBridge;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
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

  @Mixin BoundsOptions bounds;

  @ArgGroup(exclusive = false, multiplicity = "1..*")
  List<Edge> edges;

  @Override
  public Integer call()
      throws IOException, CommandException, InterruptedException, ExecutionException {
    List<KafkaBridge.Edge> brokers =
        edges.stream()
            .map(edge -> new KafkaBridge.Edge(edge.config, edge.filters, edge.queries))
            .toList();
    throw new KafkaBridge(name, state, bounds.get())
        .run(brokers, kafka, messagesTopic, resultsTopic);
  }
}

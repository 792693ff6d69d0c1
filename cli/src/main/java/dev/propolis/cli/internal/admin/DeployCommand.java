package dev.propolis.cli.internal.admin;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.tools.internal.admin.Deployments;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Json;
import dev.propolis.tools.internal.common.SmallFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code propolis stream deploy}. */
@Command(
    name = "deploy",
    description = "Have a stack's broker run a query, and wait until it does.")
public final class DeployCommand implements Callable<Integer> {
  @Mixin DeploymentOptions where;

  @Parameters(paramLabel = "QUERY.sql")
  Path file;

  @Option(names = "--name", paramLabel = "NAME", description = "Default: the file's, without .sql.")
  @Nullable String name;

  @Option(
      names = "--output",
      required = true,
      paramLabel = "TOPIC",
      description = "The sealed topic for its results.")
  String output;

  @Option(
      names = "--role",
      paramLabel = "ROLE",
      description = "Its clients are the sources of each stream that names no role.")
  @Nullable String role;

  @Option(
      names = "--min-sources",
      paramLabel = "N",
      description = "Leave out absent sources and those with gaps, while N remain.")
  @Nullable Integer minSources;

  @Option(
      names = "--silence",
      paramLabel = "SECONDS",
      description =
          "How long a window waits for a source. Default: its own length, from 30 to 600.")
  @Nullable Integer silenceSeconds;

  @Option(names = "--replace", description = "Take the place of a query of the same name.")
  boolean replace;

  @Option(names = "--no-wait", description = "Do not wait for the broker.")
  boolean noWait;

  @Override
  public Integer call() throws IOException, CommandException, InterruptedException {
    Map<String, Object> request = new LinkedHashMap<>();
    request.put("sql", SmallFiles.read(file, SmallFiles.MAX_SIZE));
    request.put(
        "name",
        requireNonNullElse(
            name, String.valueOf(file.getFileName()).replaceFirst("(?i)\\.sql$", "")));
    request.put("output_topic", output);
    request.put("replace", replace);
    if (role != null) {
      request.put("role", role);
    }
    if (minSources != null) {
      request.put("min_sources", minSources);
    }
    if (silenceSeconds != null) {
      request.put("silence_ms", TimeUnit.SECONDS.toMillis(silenceSeconds));
    }
    Deployments deployments = where.open();
    Json query = noWait ? deployments.deploy(request) : deployments.deployAndAwait(request);
    System.out.println(Deployments.describe(query));
    System.out.println(Deployments.describeAbsence(query));
    return 0;
  }
}

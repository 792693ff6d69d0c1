package dev.propolis.cli.internal.admin;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.cli.internal.CommandException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code propolis stream deploy}. */
@Command(
    name = "deploy",
    description = "Have a stack's broker run a query, and wait until it does.")
public final class DeployCommand implements Callable<Integer> {
  @Mixin Deployments.Where where;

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

  @ArgGroup(exclusive = false)
  @Nullable LeaveOut leaveOut;

  @Option(names = "--replace", description = "Take the place of a query of the same name.")
  boolean replace;

  @Option(names = "--no-wait", description = "Do not wait for the broker.")
  boolean noWait;

  /** The options that let a window close without some sources. */
  static final class LeaveOut {
    @Option(
        names = "--min-sources",
        required = true,
        paramLabel = "N",
        description = "Leave out silent sources and those with gaps, while N remain.")
    int minSources;

    @Option(
        names = "--silence",
        required = true,
        paramLabel = "SECONDS",
        description = "A source is silent once N others are this far past a window, in event time.")
    int silenceSeconds;
  }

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
    if (leaveOut != null) {
      request.put("min_sources", leaveOut.minSources);
      request.put("silence_ms", TimeUnit.SECONDS.toMillis(leaveOut.silenceSeconds));
    }
    Deployments deployments = where.open();
    System.out.println(
        Deployments.describe(
            noWait ? deployments.deploy(request) : deployments.deployAndAwait(request)));
    return 0;
  }
}

package dev.propolis.cli.internal.bridge;

import dev.propolis.tools.internal.bridge.LocalBroker;
import dev.propolis.tools.internal.bridge.SealBridge;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code propolis bridge seal}. */
@Command(
    name = "seal",
    description = "Seal what stock devices publish to a local broker, and open what is for them.")
final class SealCommand implements Callable<Integer> {

  @Option(
      names = "--config",
      required = true,
      paramLabel = "FILE",
      description = "The bridge's properties file.")
  Path config;

  @Option(
      names = "--local",
      required = true,
      paramLabel = "URL",
      description = "The devices' broker: mqtts://HOST[:PORT], or mqtt://localhost[:PORT].")
  String url;

  @Option(
      names = "--local-ca",
      paramLabel = "FILE",
      description = "PEM certificates that vouch for it. Default: the JVM's.")
  @Nullable Path caFile;

  @Option(
      names = "--local-user",
      paramLabel = "NAME",
      description = "The bridge's User Name there.")
  @Nullable String user;

  @Option(names = "--local-password-file", paramLabel = "FILE", description = "Its password.")
  @Nullable Path passwordFile;

  @Option(
      names = "--out",
      paramLabel = "FILTER",
      description = "Local topics to pass on to sealed or e2e topics. Can be repeated.")
  List<String> out = new ArrayList<>();

  @Option(
      names = "--in",
      paramLabel = "FILTER",
      description = "Protected topics to open for the devices. Can be repeated.")
  List<String> in = new ArrayList<>();

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "Tells this bridge's sessions from another's. Default: bridge.")
  String name = "bridge";

  @Option(
      names = "--drop-refused",
      description = "Drop a message that the bridge may not publish, rather than stop.")
  boolean dropRefused;

  @Override
  public Integer call()
      throws IOException, CommandException, InterruptedException, ExecutionException {
    throw new SealBridge(out, in, dropRefused)
        .run(config, name, new LocalBroker(url, caFile, user, passwordFile));
  }
}

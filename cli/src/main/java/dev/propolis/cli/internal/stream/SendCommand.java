package dev.propolis.cli.internal.stream;

import dev.propolis.cli.internal.messaging.ClientFileOption;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.stream.FileSender;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code propolis stream send}. */
@Command(name = "send", description = "Publish a file's events as a source of a query's stream.")
final class SendCommand implements Callable<Integer> {
  @Parameters(paramLabel = "QUERY.sql", description = "Declares the stream.")
  Path queryFile;

  @Mixin ClientFileOption config;

  @Option(
      names = {"-t", "--topic"},
      required = true,
      paramLabel = "TOPIC",
      description = "A sealed topic of the stream.")
  String topic;

  @Option(
      names = "--input",
      required = true,
      paramLabel = "STREAM=FILE",
      description = "CSV, text or JSON, or - for stdin.")
  String input;

  @Mixin InputOptions inputOptions;

  @Option(names = "--finish", description = "Then end this source, so that its last windows close.")
  boolean finish;

  @Option(
      names = "--continues",
      description = "This client has sent events that the server has no record of.")
  boolean continues;

  @Override
  public Integer call() throws IOException, CommandException {
    new FileSender(config.path, topic, inputOptions.settings(), finish, continues)
        .send(queryFile, input);
    return 0;
  }
}

package dev.propolis.cli.internal.stack;

import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.stack.Tee;
import dev.propolis.tools.internal.stack.demo.Demo;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code propolis demo}. */
@Command(
    name = "demo",
    description =
        "Stream sealed ECG through a throwaway stack, and summarize it in the TEE. Exits with 0 only if every check held.")
public final class DemoCommand implements Callable<Integer> {

  @Option(
      names = "--record",
      paramLabel = "FILE.hea",
      description = "Play this WFDB record, one bed for each signal. Default: a generated signal.")
  @Nullable Path record;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description =
          "Seconds of signal. Default: 5, or all of a record. Up to 10 play in real time.")
  @Nullable Integer seconds;

  @Option(
      names = "--tee",
      paramLabel = "simulator|qemu",
      description = "Where the TAs run. Default: simulator.")
  Tee tee = Tee.SIMULATOR;

  @Option(
      names = "--web",
      description =
          "In place of the checks, play the signal over and over until Ctrl-C, and show it on a page on loopback.")
  boolean web;

  @Override
  public Integer call() throws IOException, CommandException, InterruptedException {
    return new Demo(record, seconds, tee, web).run() ? 0 : 1;
  }
}

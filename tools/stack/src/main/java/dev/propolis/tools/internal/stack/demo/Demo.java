package dev.propolis.tools.internal.stack.demo;

import static java.util.Objects.requireNonNullElse;

import dev.propolis.protocol.ProtectionLevel;
import dev.propolis.tools.internal.admin.Administrator;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.common.StackFolder;
import dev.propolis.tools.internal.stack.Stack;
import dev.propolis.tools.internal.stack.Tee;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Plays a recording through a throwaway stack, and tells what happens.
 *
 * @param record a WFDB header, or null for a generated signal
 * @param web whether to play for ever and show a page, in place of the checks
 */
public record Demo(@Nullable Path record, @Nullable Integer seconds, Tee tee, boolean web) {
  private static final int DEFAULT_GENERATED_SECONDS = 5;

  /** A minute holds a whole number of each bed's beats, so it repeats without a jump. */
  private static final int GENERATED_LOOP_SECONDS = 60;

  private static final int MAX_SECONDS = 86_400;

  /** Returns whether every check held. */
  public boolean run() throws IOException, CommandException, InterruptedException {
    Recording recording = recording();
    StackFolder folder = new StackFolder(Files.createTempDirectory("propolis-demo-"));
    Stack stack = new Stack(folder);
    // A hook also covers Ctrl-C.
    Runtime.getRuntime().addShutdownHook(new Thread(() -> cleanUp(stack, folder)));
    stack.start(tee, Duration.ofHours(1));

    String signal =
        String.format(
            Locale.ROOT,
            "Signal: %s; %.1f s at %.5g Hz",
            recording.description(),
            recording.seconds(),
            recording.hertz());
    String backEnd = "TEE:    " + tee.description() + " (for development: no hardware protection)";
    System.out.println(signal);
    System.out.println(backEnd);
    Administrator admin = new Administrator(folder);
    for (String filter : List.of(Ward.FILTER, Summary.TOPIC)) {
      System.out.println("Policy: " + admin.protect(filter, ProtectionLevel.SEALED));
    }
    Path nurse = admin.addClient("nurse", List.of(), List.of(Ward.FILTER));
    if (web) {
      show(admin, nurse, recording, signal + ". " + backEnd + ".");
      return true;
    }
    boolean held = check(admin, folder, nurse, recording);
    System.out.println(held ? "\nEvery check held." : "\nA check FAILED.");
    return held;
  }

  private Recording recording() throws IOException, CommandException {
    if (seconds != null && (seconds < 1 || seconds > MAX_SECONDS)) {
      throw new CommandException("--seconds must be from 1 to " + MAX_SECONDS);
    }
    if (record == null) {
      return GeneratedEcg.of(
          requireNonNullElse(seconds, web ? GENERATED_LOOP_SECONDS : DEFAULT_GENERATED_SECONDS));
    }
    Recording whole = WfdbRecord.read(record);
    return seconds == null ? whole : whole.firstSeconds(seconds);
  }

  private static void show(Administrator admin, Path nurse, Recording recording, String caption)
      throws IOException, CommandException, InterruptedException {
    LiveWard ward = new LiveWard(recording);
    try (StationServer server = new StationServer(ward.station(), caption)) {
      ward.play(
          admin,
          nurse,
          () ->
              System.out.println(
                  "\nOpen " + server.url() + " in a browser. Ctrl-C ends the demo."));
    }
  }

  private static boolean check(
      Administrator admin, StackFolder folder, Path nurse, Recording recording)
      throws IOException, CommandException, InterruptedException {
    Path visitor = admin.addClient("visitor", List.of(), List.of("lobby/#"));

    Ward ward = new Ward(recording);
    Map<Bed, Path> bedsides = ward.addClients(admin);
    boolean intact;
    boolean summarized;
    try (Summary summary = new Summary(recording, ward.beds(), admin)) {
      summary.subscribe();
      intact = ward.stream(bedsides, nurse, summary);
      summarized = summary.check();
    }
    boolean visitorRefused = Intruders.visitorIsRefused(visitor);
    boolean thiefRefused = Intruders.thiefIsRefused(folder, nurse);
    return intact && summarized && visitorRefused && thiefRefused;
  }

  private static void cleanUp(Stack stack, StackFolder folder) {
    stack.close();
    try {
      PrivateFiles.deleteTree(folder.root());
    } catch (IOException e) {
      Notices.say("cannot remove " + folder.root() + ": " + CommandException.describe(e));
    }
  }
}

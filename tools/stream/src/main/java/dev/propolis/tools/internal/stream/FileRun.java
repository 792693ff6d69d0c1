package dev.propolis.tools.internal.stream;

import static java.util.Objects.requireNonNull;

import dev.propolis.engine.EngineException;
import dev.propolis.engine.EngineSettings;
import dev.propolis.engine.LocalRun;
import dev.propolis.engine.StreamIdentity;
import dev.propolis.engine.ThrowawayRoot;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.query.Query;
import dev.propolis.query.ResultVerifier;
import dev.propolis.query.StreamDeclaration;
import dev.propolis.query.ViolationException;
import dev.propolis.query.WindowResult;
import dev.propolis.query.internal.ManifestSigner;
import dev.propolis.query.internal.manifest.Deployment;
import dev.propolis.query.internal.manifest.Manifest;
import dev.propolis.query.internal.manifest.Membership;
import dev.propolis.query.internal.manifest.Program;
import dev.propolis.tee.TeeContext;
import dev.propolis.tee.TeeException;
import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.Distribution;
import dev.propolis.tools.internal.common.Notices;
import dev.propolis.tools.internal.common.PrivateFiles;
import dev.propolis.tools.internal.stream.input.EventFile;
import dev.propolis.tools.internal.stream.input.Events;
import dev.propolis.tools.internal.stream.input.InputSettings;
import dev.propolis.tools.internal.stream.input.SortedEvents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs a query on files, in the simulated TEE, and verifies its results. */
public final class FileRun {
  private static final int HEAP_BEYOND_ARENA = 2 << 20;
  // The host is the user, whose pager may hold the run up for as long as it likes.
  private static final Duration ANY_DELAY = Duration.ofDays(365);

  /** A file's events, each with a time. */
  private record Opened(String principal, StreamDeclaration stream, Events events) {}

  private final EngineSettings settings;
  private final @Nullable Path save;
  private final ResultOutput.Factory output;
  private final AtomicReference<Exception> failure = new AtomicReference<>();
  private final AtomicLong withoutValues = new AtomicLong();
  private final Progress progress = new Progress(System::nanoTime, Notices::say);
  private boolean hasBegun;

  public FileRun(EngineSettings settings, @Nullable Path save, ResultOutput.Factory output) {
    this.settings = settings;
    this.save = save;
    this.output = output;
  }

  /**
   * Each of the {@code inputs} is STREAM=FILE, or TABLE=FILE.
   *
   * @param timeColumn where the files have the times of a stream that declares none
   */
  public void run(
      Path queryFile, List<String> inputs, InputSettings reading, @Nullable String timeColumn)
      throws IOException, CommandException, InterruptedException, ViolationException {

    Query query = QueryFile.read(queryFile);
    if (timeColumn != null
        && query.streams().stream().allMatch(stream -> stream.timeIndex() >= 0)) {
      throw new CommandException("--time-column is for a stream that declares no time");
    }
    String tablePrefix = query.tableName().orElse("") + "=";
    Map<Boolean, List<String>> namesTable =
        inputs.stream()
            .collect(
                Collectors.partitioningBy(
                    input ->
                        query.tableName().isPresent()
                            && input.regionMatches(true, 0, tablePrefix, 0, tablePrefix.length())));
    Map<String, List<String>> table = new HashMap<>();
    if (query.tableName().isPresent()) {
      List<String> given = requireNonNull(namesTable.get(true));
      if (given.size() != 1) {
        throw new CommandException("the query needs --input " + tablePrefix + "FILE, once");
      }
      table.putAll(
          TableFile.read(query.sql(), Path.of(given.get(0).substring(tablePrefix.length()))));
    }
    List<Opened> files = new ArrayList<>();
    Path device = Files.createTempDirectory("propolis-stream-");
    try {

      List<List<String>> principals =
          query.streams().stream().<List<String>>map(stream -> new ArrayList<>()).toList();
      for (QueryFile.Input input : inputs(query, requireNonNull(namesTable.get(false)))) {
        String principal = "input-" + (files.size() + 1);
        files.add(open(principal, query, input, reading, timeColumn));
        principals.get(query.streams().indexOf(input.stream())).add(principal);
      }
      runInSimulator(query, principals, files, table, device);

    } catch (TeeException | EngineException | FormatException e) {
      throw new CommandException(String.valueOf(e.getMessage()));
    } finally {
      for (Opened file : files) {
        file.events().close();
      }
      PrivateFiles.deleteTree(device);
    }
    if (withoutValues.get() > 0) {
      throw new CommandException(
          (query.isPaced() ? "results that lack rows: " : "windows without a result: ")
              + withoutValues
              + "; one that is too large needs more --arena");
    }
  }

  private Opened open(
      String principal,
      Query query,
      QueryFile.Input input,
      InputSettings reading,
      @Nullable String timeColumn)
      throws IOException, CommandException {
    StreamDeclaration stream = input.stream();
    if (stream.timeIndex() < 0 && timeColumn != null) {
      stream = EventTimes.fromColumn(stream, timeColumn);
    } else if (stream.timeIndex() < 0 && (!query.isPaced() || FileSource.namesSendTime(query))) {
      throw new CommandException(
          "the stream "
              + stream.name()
              + " is timed by its messages, and a file's rows have no send time; give --time-column NAME with the column that has each row's time");
    }
    try (EventFile file = EventFile.open(input.file(), stream, reading, Notices::say)) {
      Events events = progress.reading(file);
      if (stream.timeIndex() < 0) {
        stream = EventTimes.added(stream);
        events = EventTimes.stamped(events, () -> Instant.EPOCH);
      }
      return new Opened(principal, stream, new SortedEvents(events, stream));
    }
  }

  private static List<QueryFile.Input> inputs(Query query, List<String> arguments)
      throws CommandException {
    List<QueryFile.Input> all = new ArrayList<>();
    for (String argument : arguments) {
      all.add(QueryFile.input(query, argument));
    }
    for (StreamDeclaration stream : query.streams()) {
      if (all.stream().noneMatch(input -> input.stream().equals(stream))) {
        throw new CommandException("the query also needs --input " + stream.name() + "=FILE");
      }
    }
    if (all.stream().filter(input -> input.file().toString().equals("-")).count() > 1) {
      throw new CommandException("only one input can be stdin");
    }
    return all;
  }

  private void runInSimulator(
      Query query,
      List<List<String>> principals,
      List<Opened> files,
      Map<String, List<String>> table,
      Path device)
      throws IOException,
          CommandException,
          InterruptedException,
          TeeException,
          EngineException,
          FormatException,
          ViolationException {
    ThrowawayRoot root = new ThrowawayRoot();
    if (save != null) {
      Notices.say("the root key of this run is " + root.rootKey());
    }

    try (SavedLog log = SavedLog.open(save, false);
        TeeContext tee =
            TeeContext.simulator(
                Distribution.nativeFiles(),
                device,
                (long) settings.arenaBytes() + HEAP_BEYOND_ARENA)) {
      StreamIdentity identity = StreamIdentity.create(tee, root.rootKey());
      Deployment deployment =
          new Deployment(
              "local",
              ThrowawayRoot.AUDIENCE,
              identity.publicKey(),
              "propolis/results",
              0,
              ANY_DELAY);
      byte[] manifest = ManifestSigner.sign(root.signer(), query, deployment, Instant.now());
      Program program = Manifest.read(manifest).program();
      Membership first = Membership.first(Manifest.read(manifest), 0, principals, Instant.now());
      byte[] membership =
          (program.table().isEmpty()
                  ? first
                  : first.withTable(program.table().get().encode(table), identity.publicKey()))
              .sign(root.signer());
      log.add(SavedLog.MANIFEST, manifest);
      log.add(SavedLog.MEMBERSHIP, membership);
      ResultVerifier verifier =
          ResultVerifier.builder(
                  root.rootKey().toByteArray(),
                  manifest,
                  after -> after == 0 ? List.of(membership) : List.of())
              .withoutClock()
              .maxDelay(ANY_DELAY)
              .maxSilence(ANY_DELAY)
              .build();
      List<FileSource> sources =
          files.stream()
              .map(
                  file ->
                      new FileSource(
                          file.principal(),
                          query,
                          program,
                          file.stream(),
                          progress.running(file.events())))
              .toList();
      ResultOutput printer = output.open(query.columns(), !query.isPaced());
      try (LocalRun run =
          LocalRun.start(
              tee,
              root,
              identity,
              manifest,
              membership,
              settings,
              message -> consume(message, log, verifier, printer))) {
        feed(run, sources);
      }
      verifier.checkWhole();
      printer.finish();
    }
  }

  /** The source that is furthest behind goes first, which keeps the fewest windows open. */
  private void feed(LocalRun run, List<FileSource> sources)
      throws IOException,
          CommandException,
          EngineException,
          InterruptedException,
          ViolationException {
    Queue<FileSource> waiting =
        new PriorityQueue<>(Comparator.comparingLong(FileSource::watermark));
    waiting.addAll(sources);
    while (!waiting.isEmpty() && failure.get() == null) {
      FileSource source = waiting.remove();
      if (source.sendNext(run)) {
        waiting.add(source);
      }
    }
    run.drain();
    if (failure.get() instanceof ViolationException violation) {
      throw violation;
    } else if (failure.get() instanceof IOException io) {
      throw io;
    }
  }

  private void consume(
      byte[] message, SavedLog log, ResultVerifier verifier, ResultOutput printer) {
    if (failure.get() != null) {
      return;
    }
    try {
      log.add(SavedLog.MESSAGE, message);
      for (WindowResult result : verifier.accept(message)) {
        // A table's windows run from its first event to its last.
        hasBegun |= result.hasEvents();
        if (result.hasEvents() || (hasBegun && !result.isLast())) {
          printer.print(result);
          withoutValues.addAndGet(
              result.status() == WindowResult.Status.COMPLETE ? 0 : result.windows());
        }
      }
    } catch (IOException | ViolationException e) {
      failure.set(e);
    }
  }
}

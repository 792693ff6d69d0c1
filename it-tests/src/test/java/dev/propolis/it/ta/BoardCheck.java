package dev.propolis.it.ta;

import dev.propolis.engine.EngineException;
import dev.propolis.engine.StreamIdentity;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.sealed.RelayOperation;
import dev.propolis.protocol.internal.tee.Challenge;
import dev.propolis.protocol.internal.tee.Endorsement;
import dev.propolis.tee.TeeException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * What a board's owner runs on it: the TAs' self-tests, and the contract suite. See
 * docs/operating/board.md.
 */
public final class BoardCheck implements TestExecutionListener {
  private final Map<String, Integer> leftOut = new TreeMap<>();
  private int passed;
  private int failed;

  private BoardCheck() {}

  /** Writes the folder that goes to the board, for {@code scripts/pack-board-check}. */
  public static final class Pack {
    private Pack() {}

    public static void main(String[] arguments) throws Exception {
      Path folder = Path.of(arguments[0]);
      writeScript(folder, Guest.stage(folder, BoardCheck.class));
    }

    /** {@code java} is what {@link Guest#stage} has returned for the folder. */
    static void writeScript(Path folder, String java) throws Exception {
      String command = java + BoardCheck.class.getName();
      Path script =
          Files.writeString(
              folder.resolve("check-board"),
              "#!/bin/sh\ncd \"$(dirname \"$0\")\" && exec " + command + " \"$@\"\n");
      Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
  }

  /** Runs the contract classes that the arguments name, or all. */
  public static void main(String[] arguments) throws Exception {
    try {
      openTheTas();
    } catch (TeeException | EngineException e) {
      System.out.println("FAILED: " + e.getMessage());
      System.exit(1);
    }
    String classes =
        arguments.length == 0
            ? Backend.CONTRACT_CLASSES
            : Arrays.stream(arguments)
                .map(Pattern::quote)
                .collect(Collectors.joining("|", ".*\\.(", ")"));
    BoardCheck check = new BoardCheck();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectPackage(Backend.CONTRACT_PACKAGE))
                .filters(
                    ClassNameFilter.includeClassNamePatterns(Backend.CONTRACT_CLASSES),
                    ClassNameFilter.includeClassNamePatterns(classes))
                .configurationParameter(Backend.PARAMETER, Backend.BOARD.name())
                .build(),
            check);
    check.leftOut.forEach((reason, count) -> System.out.println(count + " left out. " + reason));
    System.out.println(check.passed + " passed, " + check.failed + " failed");
    System.exit(check.passed > 0 && check.failed == 0 ? 0 : 1);
  }

  /**
   * A TA runs its self-tests as it opens. The root is a throwaway, so no site's keys are touched.
   */
  private static void openTheTas() throws Exception {
    Authority authority = Authority.create();
    VerifyingKey root = authority.root().verifyingKey();
    Challenge challenge = new Challenge(Secret.generate());
    try (Tee tee = new Tee(Backend.BOARD)) {
      Relay relay = Relay.withoutTime(tee, authority);
      Endorsement endorsement =
          challenge.verify(
              relay.ok(RelayOperation.endorse(challenge.publicKey(), Optional.empty())), root);
      System.out.println(
          "The relay has passed its self-tests. It is version %d, built as %s, and the device key is %s"
              .formatted(
                  endorsement.relay().version(),
                  endorsement.kind().label(),
                  endorsement.deviceKey()));
      StreamIdentity unused = StreamIdentity.create(tee.context, root);
      System.out.println("The stream TA has passed its self-tests");
    }
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (result.getStatus() == TestExecutionResult.Status.FAILED) {
      failed++;
      System.out.println("FAILED: " + test.getUniqueId());
      result.getThrowable().ifPresent(failure -> failure.printStackTrace(System.out));
    } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
      leftOut.merge(result.getThrowable().map(Throwable::getMessage).orElse(""), 1, Integer::sum);
    } else if (test.isTest()) {
      passed++;
      System.out.println("ok: " + test.getLegacyReportingName());
    }
  }
}

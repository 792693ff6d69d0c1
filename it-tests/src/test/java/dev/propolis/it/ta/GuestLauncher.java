package dev.propolis.it.ta;

import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the contract suite inside the guest, and prints a line of tab-separated fields per test. */
public final class GuestLauncher implements TestExecutionListener {
  static final String RESULT = "RESULT\t";
  static final String NATIVE_DIR = "native";
  static final String OUTLASTED_THE_REBOOT = "what was stored opens after the reboot";

  /** The tag of a test whose threads must call the TEE at the same moment. */
  static final String PARALLEL = "parallel";

  /** Only the second has two cores, since keeping them in step makes QEMU do a fifth more work. */
  enum Boot {
    FIRST,
    SECOND
  }

  private long startedAtNanos;
  private int passed;
  private int notPassed;

  private GuestLauncher() {}

  public static void main(String[] arguments) throws Exception {
    boolean isFirst = Boot.valueOf(arguments[0]) == Boot.FIRST;
    if (!isFirst) {
      AcrossReboot.check();
      System.out.println(OUTLASTED_THE_REBOOT);
    }
    LauncherDiscoveryRequest request =
        LauncherDiscoveryRequestBuilder.request()
            .selectors(DiscoverySelectors.selectPackage(Backend.CONTRACT_PACKAGE))
            .filters(ClassNameFilter.includeClassNamePatterns(Backend.CONTRACT_CLASSES))
            .filters(isFirst ? TagFilter.excludeTags(PARALLEL) : TagFilter.includeTags(PARALLEL))
            .configurationParameter(Backend.PARAMETER, Backend.OPTEE.name())
            .build();
    GuestLauncher results = new GuestLauncher();
    LauncherFactory.create().execute(request, results);
    if (isFirst) {
      AcrossReboot.prepare();
    }
    System.exit(results.passed > 0 && results.notPassed == 0 ? 0 : 1);
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    startedAtNanos = System.nanoTime();
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    notPassed++;
    print(test, "SKIPPED", reason);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (result.getStatus() != TestExecutionResult.Status.SUCCESSFUL) {
      notPassed++;
      result.getThrowable().ifPresent(failure -> failure.printStackTrace(System.out));
      print(test, result.getStatus().name(), result.getThrowable().map(String::valueOf).orElse(""));
    } else if (test.isTest()) {
      passed++;
      print(
          test,
          result.getStatus().name(),
          (System.nanoTime() - startedAtNanos) / 1_000_000 + " ms");
    }
  }

  private static void print(TestIdentifier test, String status, String detail) {
    System.out.println(
        RESULT
            + String.join("\t", test.getLegacyReportingName(), status, detail.replace('\n', ' ')));
  }
}

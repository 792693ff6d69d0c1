package dev.propolis.as.internal.settings;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Shows the operator a sentence in place of a stack trace. */
final class BadSettingAnalyzer extends AbstractFailureAnalyzer<BadSettingException> {
  @Override
  protected FailureAnalysis analyze(Throwable failure, BadSettingException cause) {
    return new FailureAnalysis(
        cause.getMessage(),
        "Correct it and start again. See docs/operating/authorization-server.md.",
        cause);
  }
}

package dev.propolis.as;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;

/** Collects what a logger, and those below it, write while this is open. */
final class LogLines implements AutoCloseable {
  static final String AUDIT = "dev.propolis.audit";

  final Logger logger;

  private final ListAppender<ILoggingEvent> appender = new ListAppender<>();

  LogLines(String name) {
    logger = (Logger) LoggerFactory.getLogger(name);
    appender.list = new CopyOnWriteArrayList<>();
    appender.start();
    logger.addAppender(appender);
  }

  /** Leaves out the lines of the tests' own HTTP client, which the server does not use. */
  List<String> all() {
    return appender.list.stream()
        .filter(line -> !line.getLoggerName().startsWith("jdk.internal.httpclient"))
        .map(ILoggingEvent::getFormattedMessage)
        .toList();
  }

  @Override
  public void close() {
    logger.detachAppender(appender);
  }
}

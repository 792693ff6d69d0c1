package dev.propolis.it.release;

import dev.propolis.it.support.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A HiveMQ home that knows nothing of Propolis. HiveMQ publishes only its jars to Maven, so the
 * script and the configuration stand in for those of its own zip.
 */
final class CleanBroker {
  private CleanBroker() {}

  static void create(Path home) throws IOException {
    write(
        home.resolve("bin/run.sh"),
        """
        #!/bin/sh
        home=${0%/*/*}
        exec java -Xmx1g -Djava.net.preferIPv4Stack=true -Dhivemq.home="$home" -jar "$home/bin/hivemq.jar"
        """);
    Files.setPosixFilePermissions(
        home.resolve("bin/run.sh"), PosixFilePermissions.fromString("rwx------"));
    writeJar(home.resolve("bin/hivemq.jar"));
    write(
        home.resolve("conf/config.xml"),
        """
        <hivemq>
          <listeners>
          </listeners>
          <anonymous-usage-statistics><enabled>false</enabled></anonymous-usage-statistics>
        </hivemq>
        """);
    write(
        home.resolve("conf/logback.xml"),
        """
        <configuration>
          <appender name="CONSOLE" class="ch.qos.logback.core.ConsoleAppender">
            <encoder><pattern>%msg%n%ex</pattern></encoder>
          </appender>
          <appender name="FILE" class="ch.qos.logback.core.FileAppender">
            <file>${hivemq.home}/log/hivemq.log</file>
            <encoder><pattern>%d %-5level - %msg%n%ex</pattern></encoder>
          </appender>
          <root level="INFO"><appender-ref ref="FILE"/><appender-ref ref="CONSOLE"/></root>
        </configuration>
        """);
    write(
        home.resolve("extensions/hivemq-allow-all-extension/hivemq-extension.xml"),
        "<hivemq-extension><id>hivemq-allow-all-extension</id></hivemq-extension>");
  }

  /** Writes a jar with HiveMQ's own manifest, which leads to its jars. */
  private static void writeJar(Path file) throws IOException {
    Path jars = Program.ROOT.resolve("cli/target/dist/broker");
    try (JarFile hivemq =
            new JarFile(Release.find(jars, "hivemq-community-edition-*.jar").toFile());
        Stream<Path> all = Files.list(jars)) {
      Manifest manifest = hivemq.getManifest();
      manifest
          .getMainAttributes()
          .putValue(
              "Class-Path",
              all.map(jar -> jar.toUri().toString()).collect(Collectors.joining(" ")));
      new JarOutputStream(Files.newOutputStream(file), manifest).close();
    }
  }

  private static void write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }
}

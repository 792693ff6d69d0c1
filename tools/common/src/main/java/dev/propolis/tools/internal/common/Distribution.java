package dev.propolis.tools.internal.common;

import java.nio.file.Files;
import java.nio.file.Path;

/** Where the packaged artifacts are, as the launcher tells it. */
public final class Distribution {
  private Distribution() {}

  public static Path serverJar() throws CommandException {
    return find("propolis.dist", "as-server.jar");
  }

  public static Path brokerJars() throws CommandException {
    return find("propolis.dist", "broker");
  }

  public static Path extension() throws CommandException {
    return find("propolis.dist", "extension/propolis");
  }

  public static Path nativeFiles() throws CommandException {
    return find("propolis.dist", "extension/propolis/native");
  }

  public static Path guestBrokerScript() throws CommandException {
    return find("propolis.guest", "broker");
  }

  public static String java() {
    return Path.of(System.getProperty("java.home"), "bin", "java").toString();
  }

  private static Path find(String property, String name) throws CommandException {
    Path path = Path.of(System.getProperty(property, ""), name).toAbsolutePath();
    if (System.getProperty(property) == null || !Files.exists(path)) {
      throw new CommandException(
          path + " is missing; run this through ./propolis in a checkout, which builds it");
    }
    return path;
  }
}

package dev.propolis.tools.internal.install;

import dev.propolis.extension.internal.hivemq.HiveMqFit;
import dev.propolis.protocol.internal.wire.Causes;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.common.CommandException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.jar.JarFile;

/** Runs the check with which the extension starts, on the classes in a broker's jar. */
record HiveMqCheck(Path jar) {
  private static final String SUBJECT = "HiveMQ version";
  private static final int ROOT = 0;
  private static final int STICKY = 0b1_000_000_000;
  private static final int GROUP_WRITES = 0b000_010_000;
  private static final int ALL_WRITE = 0b000_000_010;

  void run(Findings findings, boolean besideServerKeys) {
    try {
      if (besideServerKeys) {
        findings.skip(
            SUBJECT,
            "the check runs code from " + jar + ", which must not get at the keys in --dir");
      } else if (isUnderAnotherUsersControl()) {
        findings.skip(
            SUBJECT,
            "the check runs code from "
                + jar
                + ", which another user can replace; run the doctor as the broker's user, and let no other write there");
      } else {
        findings.check(SUBJECT, this::checkFit);
      }
    } catch (IOException e) {
      findings.fault(SUBJECT, CommandException.describe(e));
    }
  }

  /** The broker's user must not get code run by a doctor that has more rights, such as root's. */
  private boolean isUnderAnotherUsersControl() throws IOException {
    int self = ownerOf(Path.of("/proc/self"));
    for (Path start : List.of(jar.toAbsolutePath(), jar.toRealPath())) {
      for (Path path = start; path != null; path = path.getParent()) {
        if ((ownerOf(path) != self && ownerOf(path) != ROOT) || isOpenToOthers(path, self)) {
          return true;
        }
      }
    }
    return false;
  }

  /** A user's group is often theirs alone. Root's is not: HiveMQ's image runs the broker in it. */
  private static boolean isOpenToOthers(Path path, int self) throws IOException {
    int mode = (int) Files.getAttribute(path, "unix:mode");
    boolean guardsItsEntries = Files.isDirectory(path) && (mode & STICKY) != 0;
    return !guardsItsEntries && (mode & (self == ROOT ? GROUP_WRITES | ALL_WRITE : ALL_WRITE)) != 0;
  }

  private static int ownerOf(Path path) throws IOException {
    return (int) Files.getAttribute(path, "unix:uid");
  }

  private String checkFit() throws IOException, CommandException {
    String version = version();
    URL[] classPath = {jar.toUri().toURL(), codeOf(HiveMqFit.class), codeOf(Printable.class)};
    try (URLClassLoader loader =
        new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader())) {
      loader.loadClass(HiveMqFit.class.getName()).getMethod("check").invoke(null);
      return version + " has the internals that the extension uses";
    } catch (ReflectiveOperationException | LinkageError e) {
      String cause = Causes.describe(e);
      throw new CommandException(
          cause.contains("more recent version of the Java")
              ? version + " needs a newer Java; run the doctor with the broker's"
              : version
                  + " is not supported, and the extension would refuse every client: "
                  + cause);
    }
  }

  private String version() throws IOException {
    try (JarFile file = new JarFile(jar.toFile(), false)) {
      return Optional.ofNullable(file.getManifest())
          .map(manifest -> manifest.getMainAttributes().getValue("HiveMQ-Version"))
          .map(Printable::of)
          .orElse("an unknown version");
    }
  }

  private static URL codeOf(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation();
  }
}

package dev.propolis.tee.internal;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;

/** Finds this platform's native libraries and loads the JNI one. */
public final class NativeLibraries {
  static final Charset FILE_NAME_CHARSET =
      Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"));

  private static final String JNI = "libpropolis-tee-jni.so";
  private static final String SIMULATOR = "libpropolis-tee-simulator.so";

  private static boolean jniLoaded;

  private NativeLibraries() {}

  /** The simulator's client library. */
  public static Path simulator(Path nativeDir) throws NativeFailure {
    return find(nativeDir, SIMULATOR);
  }

  /** A file name as the operating system takes it, without a terminator. */
  public static byte[] fileName(String name) {
    return name.getBytes(FILE_NAME_CHARSET);
  }

  /** Loads the JNI library, once for each class loader. */
  public static synchronized void loadJni(Path nativeDir) throws NativeFailure {
    Path library = find(nativeDir, JNI);
    if (jniLoaded) {
      return;
    }
    try {
      loadCopy(library);
      jniLoaded = true;
    } catch (IOException | LinkageError | IllegalCallerException | SecurityException e) {
      throw new NativeFailure(
          "loading " + library + " through java.io.tmpdir (" + e + ")", ResultCode.GENERIC.code());
    }
  }

  /**
   * The JVM binds a library's path to one class loader, and a reloaded extension has a new one. The
   * copy sits in a folder of mode 0700, so no other user can swap it before it loads.
   */
  private static void loadCopy(Path library) throws IOException {
    Path folder = Files.createTempDirectory("propolis-tee-").toAbsolutePath();
    Path copy = folder.resolve(JNI);
    try {
      Files.copy(library, copy);
      System.load(copy.toString());
    } finally {
      Files.deleteIfExists(copy);
      Files.delete(folder);
    }
  }

  private static Path find(Path nativeDir, String name) throws NativeFailure {
    Path file = nativeDir.toAbsolutePath().resolve(platform()).resolve(name);
    if (!Files.isRegularFile(file)) {
      throw new NativeFailure(file.toString(), ResultCode.ITEM_NOT_FOUND.code());
    }
    return file;
  }

  private static String platform() throws NativeFailure {
    String platform = System.getProperty("os.name") + " on " + System.getProperty("os.arch");
    return switch (platform) {
      case "Linux on amd64" -> "linux-x86_64";
      case "Linux on aarch64" -> "linux-aarch64";
      default -> throw new NativeFailure(platform, ResultCode.NOT_SUPPORTED.code());
    };
  }
}

package dev.propolis.it.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs the packaged command in this JVM, which spares the start of another. It suits commands that
 * end by themselves, read no input and load no TEE. {@link Program#propolis} runs any.
 */
public final class Command {
  private static ClassLoader packaged;

  private Command() {}

  public static synchronized Program.Result run(Object... arguments) throws IOException {
    String[] words = Stream.of(arguments).map(Object::toString).toArray(String[]::new);
    ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    ByteArrayOutputStream stderr = new ByteArrayOutputStream();
    PrintStream usualOut = System.out;
    PrintStream usualErr = System.err;
    System.setOut(new PrintStream(stdout, true, UTF_8));
    System.setErr(new PrintStream(stderr, true, UTF_8));
    try {
      int status = execute(words);
      return new Program.Result(status, stdout.toString(ISO_8859_1), stderr.toString(UTF_8));
    } catch (ReflectiveOperationException e) {
      throw new IOException("cannot call the command", e);
    } finally {
      System.setOut(usualOut);
      System.setErr(usualErr);
    }
  }

  /** Does what {@code main} does, short of ending the JVM. */
  private static int execute(String[] words) throws IOException, ReflectiveOperationException {
    Method parser =
        loader()
            .loadClass("dev.propolis.cli.Main")
            .getDeclaredMethod("commandLine", String[].class);
    parser.setAccessible(true);
    Object line = parser.invoke(null, (Object) words);
    return (int) line.getClass().getMethod("execute", String[].class).invoke(line, (Object) words);
  }

  /** It sees the launcher's class path, and none of the tests'. */
  private static ClassLoader loader() throws IOException {
    if (packaged == null) {
      List<URL> jars = new ArrayList<>();
      try (DirectoryStream<Path> files =
          Files.newDirectoryStream(Program.ROOT.resolve("cli/target/dist/lib"))) {
        for (Path jar : files) {
          jars.add(jar.toUri().toURL());
        }
      }
      packaged = new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }
    return packaged;
  }
}

package dev.propolis.it.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the conformance table from outliving its tests. It starts no stack. */
@SuppressWarnings("StreamResourceLeak") // entriesOf closes each listing.
class ConformancePageIT {
  private static final Path ROOT = Path.of(System.getProperty("propolis.root"));
  private static final Pattern CITED =
      Pattern.compile("`(\\w+(?:Test|IT|WithShortTokens)\\b[^`]*|test_[^`]*)`");
  private static final Pattern JAVA_TEST =
      Pattern.compile("@(?:Parameterized)?Test\\b.*?\\bvoid (\\w+)\\(", Pattern.DOTALL);
  private static final Pattern PYTHON_TEST = Pattern.compile("(?m)^def (test_\\w+)\\(");

  @Test
  void everyTestThatThePageNamesExists() throws IOException {
    Set<String> missing =
        new HashSet<>(namesIn(ROOT.resolve("docs/reference/conformance.md"), CITED));
    assertThat(missing).isNotEmpty();

    for (Path module : entriesOf(Files.list(ROOT))) {
      Path sources = module.resolve("src/test/java");
      if (Files.isDirectory(sources)) {
        for (Path file : entriesOf(Files.walk(sources).filter(Files::isRegularFile))) {
          String type = file.getFileName().toString().replace(".java", "");
          namesIn(file, JAVA_TEST).forEach(method -> missing.remove(type + "." + method));
        }
      }
    }
    for (Path file : entriesOf(Files.walk(ROOT.resolve("it-tests/python"), 2))) {
      String name = file.getFileName().toString();
      if (name.endsWith(".py")) {
        namesIn(file, PYTHON_TEST).forEach(function -> missing.remove(name + "::" + function));
      }
    }

    assertThat(missing).as("tests that the page names and no file has").isEmpty();
  }

  private static List<String> namesIn(Path file, Pattern pattern) throws IOException {
    return pattern.matcher(Files.readString(file)).results().map(found -> found.group(1)).toList();
  }

  private static List<Path> entriesOf(Stream<Path> listing) {
    try (listing) {
      return listing.toList();
    }
  }
}

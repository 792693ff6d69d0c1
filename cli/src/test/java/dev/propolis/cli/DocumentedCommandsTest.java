package dev.propolis.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** Parses, without running them, the command lines that the documentation shows. */
class DocumentedCommandsTest {
  private static final Pattern COMMAND =
      Pattern.compile(
          "(?m)^ *(?:\\$ |\\w+=\\S+ |\\w+=\\$\\()?(?:\\./)?propolis ((?:.*\\\\\\n)*.*)");
  private static final Pattern WORD = Pattern.compile("'([^']*)'|\"([^\"]*)\"|([^\\s)]+)");
  private static final Pattern END_OF_COMMAND = Pattern.compile("[#&|<>;].*|2>.*");

  /** Values for the variables that stand where a command wants a number or a choice. */
  private static final Map<String, String> VARIABLES =
      Map.of("$BROKER_PORT", "8883", "$TEE", "optee");

  static List<String> examples() throws IOException {
    List<String> lines = new ArrayList<>();
    try (Stream<Path> docs = Files.walk(Path.of("../docs"))) {
      for (Path page :
          Stream.concat(Stream.of(Path.of("../README.md")), docs)
              .filter(file -> file.toString().endsWith(".md"))
              .sorted()
              .toList()) {
        COMMAND
            .matcher(Files.readString(page))
            .results()
            .map(found -> found.group(1).replace("\\\n", " "))
            .forEach(lines::add);
      }
    }
    return lines;
  }

  @ParameterizedTest
  @MethodSource("examples")
  void commandIsAccepted(String line) {
    List<String> words = words(line);
    CommandLine command = Main.commandLine();
    if (words.stream().anyMatch(word -> word.matches("[\\[(].*"))) {
      assertThat(optionsOf(command, words))
          .as("the options of this synopsis")
          .containsAll(
              Pattern.compile("(?<![\\w-])--?[a-zA-Z][\\w-]*")
                  .matcher(line)
                  .results()
                  .map(MatchResult::group)
                  .toList());
    } else {
      assertThatCode(() -> command.parseArgs(words.toArray(String[]::new)))
          .doesNotThrowAnyException();
    }
  }

  private static Set<String> optionsOf(CommandLine root, List<String> words) {
    Set<String> options = new HashSet<>();
    CommandLine command = root;
    for (String word : words) {
      command = command.getSubcommands().getOrDefault(word.split("\\|", -1)[0], command);
      options.addAll(command.getCommandSpec().optionsMap().keySet());
    }
    assertThat(command).as("a known command").isNotSameAs(root);
    return options;
  }

  private static List<String> words(String line) {
    List<String> words = new ArrayList<>();
    for (MatchResult word : WORD.matcher(line).results().toList()) {
      if (word.group(3) != null && END_OF_COMMAND.matcher(word.group(3)).matches()) {
        break;
      }
      String text = word.group(word.group(1) != null ? 1 : word.group(2) != null ? 2 : 3);
      words.add(VARIABLES.getOrDefault(text, text));
    }
    return words;
  }
}

package dev.propolis.cli.internal.install;

import dev.propolis.cli.internal.CommandException;
import dev.propolis.cli.internal.Xml;
import dev.propolis.cli.internal.admin.SmallFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Element;

/** The values of the extension's {@code config.xml} that the doctor needs. */
final class ExtensionSettings {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{ENV:([^}]*)}");

  private final Path file;
  private final Map<String, String> environment;
  private final Element root;

  ExtensionSettings(Path file, Map<String, String> environment)
      throws IOException, CommandException {
    this.file = file;
    this.environment = environment;
    root = Xml.parse(file.toString(), SmallFiles.bytes(file, SmallFiles.MAX_SIZE));
  }

  Optional<String> optional(String element) throws CommandException {
    Optional<String> text = Xml.find(root, element);
    if (text.isEmpty()) {
      return text;
    }
    StringBuilder value = new StringBuilder();
    Matcher variables = VARIABLE.matcher(text.get());
    while (variables.find()) {
      String replacement = environment.get(variables.group(1));
      if (replacement == null) {
        throw new CommandException(
            "<%s> needs the variable %s; run the doctor with the broker's environment"
                .formatted(element, variables.group(1)));
      }
      variables.appendReplacement(value, Matcher.quoteReplacement(replacement));
    }
    return Optional.of(variables.appendTail(value).toString().strip());
  }

  String required(String element) throws CommandException {
    return optional(element)
        .filter(text -> !text.isEmpty())
        .orElseThrow(() -> new CommandException(file + " has no <" + element + ">"));
  }

  @Nullable Path caFile() throws CommandException {
    return optional("ca-file").map(file::resolveSibling).orElse(null);
  }
}

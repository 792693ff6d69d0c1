package dev.propolis.it.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.support.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A page of the documentation, as a source of examples. */
public record Page(String name, String text) {
  public static Page read(String name) throws IOException {
    return new Page(name, Files.readString(Program.ROOT.resolve(name)));
  }

  static List<Page> all() throws IOException {
    List<Page> pages = new ArrayList<>(List.of(read("README.md")));
    try (Stream<Path> files = Files.walk(Program.ROOT.resolve("docs"))) {
      for (Path file : files.filter(path -> path.toString().endsWith(".md")).toList()) {
        pages.add(read(Program.ROOT.relativize(file).toString()));
      }
    }
    return pages;
  }

  /** Returns what stands between a heading and the next. */
  public Page section(String heading) {
    Matcher section =
        Pattern.compile("(?ms)^##+ " + Pattern.quote(heading) + "\n(.*?)(?=^##|\\z)").matcher(text);
    assertThat(section.find()).as("%s has the heading '%s'", name, heading).isTrue();
    return new Page(name, section.group(1));
  }

  public List<String> blocks(String language) {
    return Pattern.compile("(?ms)^ *```" + language + "\n(.*?)^ *```")
        .matcher(text)
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  /** Returns the one shell example under a heading. */
  public String script(String heading) {
    List<String> scripts = section(heading).blocks("sh");
    assertThat(scripts).as(heading).hasSize(1);
    return scripts.get(0);
  }
}

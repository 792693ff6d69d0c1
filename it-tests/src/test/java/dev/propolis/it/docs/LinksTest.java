package dev.propolis.it.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.propolis.it.support.Program;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the relative links of every Markdown file in the checkout. */
class LinksTest {
  private static final Pattern FENCED_CODE = Pattern.compile("(?ms)^ *```.*?^ *```");
  private static final Pattern INLINE_CODE = Pattern.compile("`[^`\n]*`");
  private static final Pattern LINK =
      Pattern.compile("(?m)(?:]\\(|^\\[[^]\n]+]: +)(?![a-z]+:)([^)\\s]+)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");
  private static final Set<String> NOT_SOURCES = Set.of("target", ".git", ".venv", ".pytest_cache");

  @Test
  void everyLinkLeadsToAFileAndAHeadingThatExist() throws IOException {
    assertThat(markdownFilesIn(Program.ROOT)).contains(Program.ROOT.resolve("docs/README.md"));
    assertThat(brokenLinksIn(Program.ROOT)).isEmpty();
  }

  @Test
  void indexLinksToEveryPage() throws IOException {
    Path docs = Program.ROOT.resolve("docs");
    Path index = docs.resolve("README.md");
    List<Path> pages = markdownFilesIn(docs);
    pages.remove(index);
    assertThat(linksOf(index).stream().map(docs::resolve).toList()).containsAll(pages);
  }

  @Test
  void missingFilesAndHeadingsAreFound(@TempDir Path root) throws IOException {
    Files.writeString(
        root.resolve("a.md"),
        """
        # A relay's `key`
        # Twice
        # Twice
        ```sh
        # comment [x](in-a-block.md)
        ```
        [good](#a-relays-key) [good](a.md#twice-1) [good](https://example.org) `[x](in-code.md)`
        [bad](b.md) ![bad](b.png) [bad](a.md#twice-2) [bad](#comment-xin-a-blockmd)

        [bad]: c.md
        """);
    assertThat(brokenLinksIn(root))
        .containsExactly(
            "a.md: b.md",
            "a.md: b.png",
            "a.md: a.md#twice-2",
            "a.md: #comment-xin-a-blockmd",
            "a.md: c.md");
  }

  private static List<String> brokenLinksIn(Path root) throws IOException {
    List<String> broken = new ArrayList<>();
    for (Path page : markdownFilesIn(root)) {
      for (String link : linksOf(page)) {
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
        if (!Files.exists(target) || (parts.length > 1 && !anchorsOf(target).contains(parts[1]))) {
          broken.add(root.relativize(page) + ": " + link);
        }
      }
    }
    return broken;
  }

  private static List<String> linksOf(Path page) throws IOException {
    String prose = INLINE_CODE.matcher(withoutFencedCode(page)).replaceAll("code");
    return LINK.matcher(prose).results().map(link -> link.group(1)).toList();
  }

  /** Names the headings as GitHub does, which numbers those that repeat. */
  private static Set<String> anchorsOf(Path page) throws IOException {
    Set<String> anchors = new HashSet<>();
    for (MatchResult heading : HEADING.matcher(withoutFencedCode(page)).results().toList()) {
      String name =
          heading
              .group(1)
              .toLowerCase(Locale.ROOT)
              .replaceAll("(?U)[^\\w -]", "")
              .replace(' ', '-');
      String anchor = name;
      for (int repeat = 1; !anchors.add(anchor); repeat++) {
        anchor = name + "-" + repeat;
      }
    }
    return anchors;
  }

  private static String withoutFencedCode(Path page) throws IOException {
    return FENCED_CODE.matcher(Files.readString(page)).replaceAll("");
  }

  /** Stays out of the build's folders, whose files come and go while other modules are tested. */
  private static List<Path> markdownFilesIn(Path root) throws IOException {
    List<Path> files = new ArrayList<>();
    Files.walkFileTree(
        root,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
            return NOT_SOURCES.contains(String.valueOf(folder.getFileName()))
                ? FileVisitResult.SKIP_SUBTREE
                : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (file.toString().endsWith(".md")) {
              files.add(file);
            }
            return FileVisitResult.CONTINUE;
          }
        });
    return files;
  }
}

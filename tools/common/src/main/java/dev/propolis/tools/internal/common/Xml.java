package dev.propolis.tools.internal.common;

import dev.propolis.storage.internal.SavedXml;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.w3c.dom.Element;
import org.w3c.dom.Node;

/** Reads other programs' XML files. */
public final class Xml {
  private Xml() {}

  /** Returns the root element. No error quotes the file, which may hold passwords. */
  public static Element parse(String source, byte[] content) throws CommandException {
    try {
      return SavedXml.parse(source, content);
    } catch (IOException e) {
      throw new CommandException(String.valueOf(e.getMessage()));
    }
  }

  public static List<Element> children(Element parent) {
    List<Element> children = new ArrayList<>();
    for (Node node = parent.getFirstChild(); node != null; node = node.getNextSibling()) {
      if (node instanceof Element child) {
        children.add(child);
      }
    }
    return children;
  }

  /** Returns the stripped text of the first element of this name, at any depth. */
  public static Optional<String> find(Element root, String name) {
    return Optional.ofNullable(root.getElementsByTagName(name).item(0))
        .map(node -> node.getTextContent().strip());
  }
}

package dev.propolis.tools.internal.admin.migration;

import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.Printable;
import dev.propolis.tools.internal.common.Xml;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.w3c.dom.Element;

/**
 * An element of {@code credentials.xml}. File RBAC passes over a child that it does not know, so a
 * misspelt limit allows everything; here that is an error.
 */
record RbacElement(Element element) {
  RbacElement only(String... names) throws FormatException {
    Set<String> seen = new HashSet<>();
    for (Element child : Xml.children(element)) {
      String name = child.getTagName();
      if (!List.of(names).contains(name)) {
        throw unexpected(child);
      } else if (!seen.add(name)) {
        throw new FormatException("<" + name + "> is there twice");
      }
    }
    return this;
  }

  /** Returns a child's text as it stands, since File RBAC does not trim it either. */
  String text(String name, String fallback) throws FormatException {
    Optional<Element> child = child(name);
    String text = child.isPresent() ? new RbacElement(child.get()).text() : "";
    return text.isEmpty() ? fallback : text;
  }

  String text() throws FormatException {
    return only().element().getTextContent();
  }

  /** Returns one of the values; by default {@code ALL}. */
  String choice(String name, String... others) throws FormatException {
    String value = text(name, "ALL").strip();
    if (!value.equals("ALL") && !List.of(others).contains(value)) {
      throw new FormatException(
          "<%s> is %s, and must be ALL, %s"
              .formatted(name, Syntax.quoted(value), String.join(", ", others)));
    }
    return value;
  }

  /** Returns the items of a list, which File RBAC does not allow to be empty. */
  List<RbacElement> list(String wrapper, String item) throws FormatException {
    List<RbacElement> items = new ArrayList<>();
    for (Element child : child(wrapper).map(Xml::children).orElse(List.of())) {
      if (!child.getTagName().equals(item)) {
        throw unexpected(child);
      }
      items.add(new RbacElement(child));
    }
    if (items.isEmpty()) {
      throw new FormatException("it has no <" + wrapper + ">");
    }
    return items;
  }

  private Optional<Element> child(String name) {
    return Xml.children(element).stream()
        .filter(child -> child.getTagName().equals(name))
        .findFirst();
  }

  private static FormatException unexpected(Element child) {
    return new FormatException("<" + Printable.of(child.getTagName()) + "> does not belong here");
  }
}

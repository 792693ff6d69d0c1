package dev.propolis.tools.internal.common;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/** Reads other programs' XML files. */
public final class Xml {
  private Xml() {}

  /** Returns the root element. No error quotes the file, which may hold passwords. */
  public static Element parse(String source, byte[] content) throws CommandException {
    try {
      DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultNSInstance();
      factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
      factory.setAttribute("jdk.xml.maxElementDepth", "32");
      DocumentBuilder builder = factory.newDocumentBuilder();
      builder.setErrorHandler(new DefaultHandler());
      return builder.parse(new ByteArrayInputStream(content)).getDocumentElement();
    } catch (SAXParseException e) {
      throw new CommandException(
          "%s, line %d, column %d: this is not well-formed XML in its declared encoding, without a DOCTYPE and at most 32 levels deep"
              .formatted(source, e.getLineNumber(), e.getColumnNumber()));
    } catch (SAXException | IOException | ParserConfigurationException e) {
      throw new CommandException(source + " cannot be read as XML; check its encoding");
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

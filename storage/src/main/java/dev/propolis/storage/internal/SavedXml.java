package dev.propolis.storage.internal;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/** Parses other programs' XML files, within bounds. */
public final class SavedXml {
  private static final int MAX_DEPTH = 32;

  private SavedXml() {}

  /**
   * Returns the root element. An error names {@code source} and never quotes the file, which may
   * hold passwords.
   */
  public static Element parse(String source, byte[] content) throws IOException {
    try {
      DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultNSInstance();
      factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
      factory.setAttribute("jdk.xml.maxElementDepth", String.valueOf(MAX_DEPTH));
      DocumentBuilder builder = factory.newDocumentBuilder();
      builder.setErrorHandler(new DefaultHandler());
      return builder.parse(new ByteArrayInputStream(content)).getDocumentElement();
    } catch (SAXParseException e) {
      throw new IOException(
          "%s, line %d, column %d: this is not well-formed XML in its declared encoding, without a DOCTYPE and at most %d levels deep"
              .formatted(source, e.getLineNumber(), e.getColumnNumber(), MAX_DEPTH));
    } catch (SAXException | IOException | ParserConfigurationException e) {
      throw new IOException(source + " cannot be read as XML; check its encoding");
    }
  }
}

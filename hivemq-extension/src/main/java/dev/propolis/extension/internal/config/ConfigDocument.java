package dev.propolis.extension.internal.config;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import javax.xml.validation.SchemaFactory;
import javax.xml.validation.ValidatorHandler;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.InputSource;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.XMLReader;
import org.xml.sax.helpers.DefaultHandler;

/** The elements of {@code config.xml}, with variables filled in, once they fit the schema. */
final class ConfigDocument {
  /**
   * The parser quotes a secret that has slipped into a tag or into the wrong element. A variable's
   * name can be as long, but has no small letter.
   */
  private static final Pattern LIKE_A_SECRET = Pattern.compile("(?=[\\w-]{0,64}[a-z])[\\w-]{32,}");

  /** An element, with the line on which it starts. */
  record Entry(String name, int line, Map<String, String> attributes, String text) {
    @Override
    public String toString() {
      return "<" + name + ">";
    }
  }

  private final Path file;
  private final Variables variables;
  private final List<Entry> entries = new ArrayList<>();

  ConfigDocument(Path file, byte[] content, Map<String, String> environment) throws StartException {
    this.file = file;
    variables = new Variables(environment);
    try {
      ValidatorHandler validator =
          SchemaFactory.newDefaultInstance()
              .newSchema(ConfigDocument.class.getResource("config.xsd"))
              .newValidatorHandler();
      Collector collector = new Collector();
      validator.setContentHandler(collector);
      validator.setErrorHandler(collector);
      variables.setParent(newReader());
      variables.setContentHandler(validator);
      variables.setErrorHandler(collector);
      variables.parse(new InputSource(new ByteArrayInputStream(content)));
    } catch (SAXParseException e) {
      String cause = variables.conceal(String.valueOf(e.getMessage()));
      throw fault(e.getLineNumber(), LIKE_A_SECRET.matcher(cause).replaceAll("[hidden]"));
    } catch (IOException | SAXException | ParserConfigurationException e) {
      throw new StartException(file + " cannot be read: " + e);
    }
  }

  List<Entry> all(String name) {
    return entries.stream().filter(entry -> entry.name().equals(name)).toList();
  }

  Optional<Entry> first(String name) {
    return all(name).stream().findFirst();
  }

  boolean isVariable(String name) {
    return variables.fills(name);
  }

  StartException fault(int line, String cause) {
    return new StartException(file + ", line " + line + ": " + cause);
  }

  private static XMLReader newReader() throws SAXException, ParserConfigurationException {
    SAXParserFactory factory = SAXParserFactory.newDefaultNSInstance();
    factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
    return factory.newSAXParser().getXMLReader();
  }

  private final class Collector extends DefaultHandler {
    private final Deque<Entry> open = new ArrayDeque<>();
    private final StringBuilder text = new StringBuilder();
    private @Nullable Locator locator;

    @Override
    public void setDocumentLocator(Locator locator) {
      this.locator = locator;
    }

    @Override
    public void startElement(String uri, String name, String qualified, Attributes given) {
      Map<String, String> attributes = new HashMap<>();
      for (int i = 0; i < given.getLength(); i++) {
        attributes.put(given.getLocalName(i), given.getValue(i).strip());
      }
      open.push(new Entry(name, requireNonNull(locator).getLineNumber(), attributes, ""));
      text.setLength(0);
    }

    @Override
    public void characters(char[] characters, int start, int length) {
      text.append(characters, start, length);
    }

    @Override
    public void endElement(String uri, String name, String qualified) {
      Entry started = open.pop();
      entries.add(new Entry(name, started.line(), started.attributes(), text.toString().strip()));
      text.setLength(0);
    }

    @Override
    public void error(SAXParseException e) throws SAXParseException {
      throw e;
    }

    @Override
    public void fatalError(SAXParseException e) throws SAXParseException {
      throw e;
    }
  }
}

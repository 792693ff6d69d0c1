package dev.propolis.extension.internal.config;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.AttributesImpl;
import org.xml.sax.helpers.XMLFilterImpl;

/**
 * Fills in each {@code ${ENV:NAME}} between the parser and the schema. A value thus stays text,
 * whatever markup it has, and comments are left alone.
 */
final class Variables extends XMLFilterImpl {
  private static final Pattern REFERENCE =
      Pattern.compile("\\$\\{(?:ENV:([A-Za-z_][A-Za-z0-9_]*)})?");

  private final Map<String, String> environment;
  private final Map<String, String> writtenAs = new HashMap<>();
  private final Set<String> filledElements = new HashSet<>();
  private final StringBuilder text = new StringBuilder();
  private @Nullable Locator locator;

  Variables(Map<String, String> environment) {
    this.environment = environment;
  }

  /** Puts the references back into a schema's message, which quotes the value that it refuses. */
  String conceal(String message) {
    String concealed = message;
    for (Map.Entry<String, String> each : writtenAs.entrySet()) {
      concealed = concealed.replace("'" + each.getKey() + "'", "'" + each.getValue() + "'");
    }
    return concealed;
  }

  /** Whether the text of this element starts with a variable. */
  boolean fills(String element) {
    return filledElements.contains(element);
  }

  @Override
  public void setDocumentLocator(Locator locator) {
    this.locator = locator;
    super.setDocumentLocator(locator);
  }

  @Override
  public void startElement(String uri, String name, String qualified, Attributes given)
      throws SAXException {
    passTextOn();
    AttributesImpl attributes = new AttributesImpl(given);
    for (int i = 0; i < attributes.getLength(); i++) {
      attributes.setValue(i, fill(attributes.getValue(i)));
    }
    super.startElement(uri, name, qualified, attributes);
  }

  /** The parser may cut a text anywhere, so it is gathered first. */
  @Override
  public void characters(char[] characters, int start, int length) {
    text.append(characters, start, length);
  }

  @Override
  public void endElement(String uri, String name, String qualified) throws SAXException {
    if (text.toString().strip().startsWith("${ENV:")) {
      filledElements.add(name);
    }
    passTextOn();
    super.endElement(uri, name, qualified);
  }

  private void passTextOn() throws SAXException {
    char[] filled = fill(text.toString()).toCharArray();
    text.setLength(0);
    super.characters(filled, 0, filled.length);
  }

  private String fill(String written) throws SAXParseException {
    StringBuilder filled = new StringBuilder();
    Matcher reference = REFERENCE.matcher(written);
    while (reference.find()) {
      String name = reference.group(1);
      if (name == null) {
        throw new SAXParseException("a variable must be written as ${ENV:NAME}", locator);
      }
      String value = environment.get(name);
      if (value == null) {
        throw new SAXParseException("the environment variable " + name + " is not set", locator);
      }
      reference.appendReplacement(filled, Matcher.quoteReplacement(value));
    }
    String result = reference.appendTail(filled).toString();
    if (!result.equals(written)) {
      writtenAs.put(result, written.strip());
      writtenAs.put(result.strip().replaceAll("\\s+", " "), written.strip());
    }
    return result;
  }
}

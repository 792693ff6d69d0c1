package dev.propolis.cli.internal.install;

import dev.propolis.tools.internal.common.CommandException;
import dev.propolis.tools.internal.common.SmallFiles;
import dev.propolis.tools.internal.common.Xml;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.XMLConstants;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamSource;
import javax.xml.validation.SchemaFactory;
import javax.xml.validation.Validator;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.xml.sax.SAXException;

/** The values of the extension's {@code config.xml} that the doctor needs. */
final class ExtensionSettings {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{ENV:([^}]*)}");
  private static final String CURRENT_ELEMENT =
      "http://apache.org/xml/properties/dom/current-element-node";

  private final Path file;
  private final Map<String, String> environment;
  private final Element root;

  ExtensionSettings(Path file, Map<String, String> environment)
      throws IOException, CommandException {
    this.file = file;
    this.environment = environment;
    root = Xml.parse(file.toString(), SmallFiles.bytes(file, SmallFiles.MAX_SIZE));
    fillVariables(root);
  }

  /** Names only the element, since the validator's message would quote a variable's value. */
  void validate() throws IOException, CommandException {
    Path schema = file.resolveSibling("config.xsd");
    try {
      SchemaFactory factory = SchemaFactory.newDefaultInstance();
      factory.setProperty(XMLConstants.ACCESS_EXTERNAL_DTD, "");
      factory.setProperty(XMLConstants.ACCESS_EXTERNAL_SCHEMA, "");
      byte[] content = SmallFiles.bytes(schema, SmallFiles.MAX_SIZE);
      Validator validator =
          factory.newSchema(new StreamSource(new ByteArrayInputStream(content))).newValidator();
      try {
        validator.validate(new DOMSource(root));
      } catch (SAXException e) {
        Node culprit = validator.getProperty(CURRENT_ELEMENT) instanceof Node node ? node : root;
        throw new CommandException(
            file + ": <" + culprit.getNodeName() + "> is not as config.xsd wants it");
      }
    } catch (SAXException e) {
      throw new CommandException(schema + " is damaged; unzip the extension again");
    }
  }

  private void fillVariables(Element element) throws CommandException {
    for (int i = 0; i < element.getAttributes().getLength(); i++) {
      Node attribute = element.getAttributes().item(i);
      attribute.setNodeValue(filled(element, attribute.getNodeValue()));
    }
    List<Element> children = Xml.children(element);
    if (children.isEmpty()) {
      element.setTextContent(filled(element, element.getTextContent()));
    }
    for (Element child : children) {
      fillVariables(child);
    }
  }

  private String filled(Element element, String text) throws CommandException {
    StringBuilder value = new StringBuilder();
    Matcher variables = VARIABLE.matcher(text);
    while (variables.find()) {
      String replacement = environment.get(variables.group(1));
      if (replacement == null) {
        throw new CommandException(
            "<%s> needs the variable %s; run the doctor with the broker's environment"
                .formatted(element.getTagName(), variables.group(1)));
      }
      variables.appendReplacement(value, Matcher.quoteReplacement(replacement));
    }
    return variables.appendTail(value).toString();
  }

  Optional<String> optional(String element) {
    return Xml.find(root, element);
  }

  String required(String element) throws CommandException {
    return optional(element)
        .filter(text -> !text.isEmpty())
        .orElseThrow(() -> new CommandException(file + " has no <" + element + ">"));
  }

  @Nullable Path caFile() {
    return optional("ca-file").map(file::resolveSibling).orElse(null);
  }
}

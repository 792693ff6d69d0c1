package dev.propolis.extension.internal.config;

import dev.propolis.engine.EngineSettings;
import dev.propolis.extension.internal.StartException;
import dev.propolis.protocol.internal.crypto.Secret;
import dev.propolis.protocol.internal.crypto.VerifyingKey;
import dev.propolis.protocol.internal.policy.Names;
import dev.propolis.protocol.internal.sealed.RelayBatch;
import dev.propolis.protocol.internal.wire.Base64Url;
import dev.propolis.protocol.internal.wire.FormatException;
import dev.propolis.protocol.internal.wire.HttpsUrl;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.validation.SchemaFactory;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/** Reads {@code conf/config.xml}. The schema checks its shape, and this class its values. */
public final class ConfigFile {
  private static final int MAX_SIZE = 64 * 1024;

  private final Path file;
  private final Document document;

  private interface ValueParser<T> {
    T parse(String text) throws FormatException;
  }

  private ConfigFile(Path file) throws StartException {
    this.file = file;
    document = parse(file);
  }

  /** Reads the configuration of the extension that is installed in {@code home}. */
  public static ExtensionConfig read(Path home) throws StartException {
    return new ConfigFile(home.resolve("conf").resolve("config.xml")).toConfig();
  }

  private ExtensionConfig toConfig() throws StartException {
    HttpsUrl url = required("url", HttpsUrl::parse);
    boolean bindClientId = optional("bind-client-id").map(text -> text.equals("true")).orElse(true);
    Map<String, ExtensionConfig.Tokenless> listeners = listeners();
    if (!bindClientId && listeners.containsValue(ExtensionConfig.Tokenless.NEXT_EXTENSION)) {
      throw new StartException(
          file
              + ": a next-extension listener needs <bind-client-id>, or its clients could take principals' sessions");
    }
    return new ExtensionConfig(
        url,
        optional("issuer").orElse(url.toString()),
        optional("ca-file").map(file::resolveSibling).orElse(null),
        required("root-key", text -> VerifyingKey.of(Base64Url.decode(text, "key"))),
        required("audience", Names::check),
        required("secret", text -> text),
        required("token-key", ConfigFile::parseTokenKey),
        bindClientId,
        optional("tls-engine").equals(Optional.of("jdk")),
        optional("cnonce-lifetime")
            .map(text -> Duration.ofSeconds(Integer.parseInt(text)))
            .orElse(null),
        listeners,
        optional("back-end").map(this::toTee).orElse(null));
  }

  private Map<String, ExtensionConfig.Tokenless> listeners() {
    Map<String, ExtensionConfig.Tokenless> listeners = new HashMap<>();
    NodeList elements = document.getElementsByTagName("listener");
    for (int i = 0; i < elements.getLength(); i++) {
      Element listener = (Element) elements.item(i);
      listeners.put(
          listener.getAttribute("name").strip(),
          listener.getAttribute("tokenless").strip().equals("authz-info")
              ? ExtensionConfig.Tokenless.AUTHZ_INFO
              : ExtensionConfig.Tokenless.NEXT_EXTENSION);
    }
    return Map.copyOf(listeners);
  }

  private ExtensionConfig.Tee toTee(String backEnd) {
    return new ExtensionConfig.Tee(
        backEnd.equals("simulator"),
        optional("client-library").orElse("libteec.so.2"),
        optional("instances").map(Integer::parseInt).orElse(2),
        optional("cached-keys").map(Integer::parseInt).orElse(RelayBatch.MAX_CACHED_KEYS),
        optional("store-keys").map(text -> text.equals("true")).orElse(true),
        optional("simulator-heap-mib").map(mib -> Long.parseLong(mib) << 20).orElse(0L),
        EngineSettings.DEFAULT
            .withWorkers(optional("query-workers").map(Integer::parseInt).orElse(1))
            .withArenaBytes(
                optional("query-memory-kib")
                    .map(kib -> Integer.parseInt(kib) << 10)
                    .orElse(EngineSettings.DEFAULT.arenaBytes())));
  }

  private static Secret parseTokenKey(String text) throws FormatException {
    byte[] key = Base64Url.decode(text, "key");
    if (key.length != Secret.SIZE) {
      throw new FormatException("it must be " + Secret.SIZE + " bytes in base64url");
    }
    return Secret.of(key);
  }

  private Optional<String> optional(String element) {
    return Optional.ofNullable(document.getElementsByTagName(element).item(0))
        .map(Node::getTextContent)
        .map(String::strip);
  }

  private <T> T required(String element, ValueParser<T> parser) throws StartException {
    try {
      return parser.parse(
          optional(element)
              .filter(text -> !text.isEmpty())
              .orElseThrow(() -> new FormatException("it is empty")));
    } catch (FormatException e) {
      throw new StartException(file + ": <" + element + "> is not valid: " + e.getMessage());
    }
  }

  private static Document parse(Path file) throws StartException {
    try {
      if (Files.size(file) > MAX_SIZE) {
        throw new StartException(file + " is larger than " + MAX_SIZE + " bytes");
      }
      return newBuilder().parse(new ByteArrayInputStream(Files.readAllBytes(file)));
    } catch (NoSuchFileException e) {
      throw new StartException(file + " is missing; start from conf/examples/config.xml");
    } catch (SAXParseException e) {
      throw new StartException(file + ", line " + e.getLineNumber() + ": " + e.getMessage());
    } catch (IOException | SAXException | ParserConfigurationException e) {
      throw new StartException(file + " cannot be read: " + e);
    }
  }

  private static DocumentBuilder newBuilder() throws SAXException, ParserConfigurationException {
    DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultNSInstance();
    factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
    factory.setAttribute(XMLConstants.ACCESS_EXTERNAL_SCHEMA, "");
    factory.setSchema(
        SchemaFactory.newDefaultInstance().newSchema(ConfigFile.class.getResource("config.xsd")));
    DocumentBuilder builder = factory.newDocumentBuilder();
    builder.setErrorHandler(
        new DefaultHandler() {
          @Override
          public void error(SAXParseException e) throws SAXParseException {
            throw e;
          }
        });
    return builder;
  }
}

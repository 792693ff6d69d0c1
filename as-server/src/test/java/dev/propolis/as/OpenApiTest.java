package dev.propolis.as;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.as.openapi.OpenApiGenerator;
import dev.propolis.as.openapi.RecordSchemas;
import dev.propolis.protocol.internal.activity.ActivityReport;
import dev.propolis.protocol.internal.activity.ReportedRefusal;
import dev.propolis.protocol.internal.crypto.Entropy;
import dev.propolis.protocol.internal.crypto.SigningKey;
import dev.propolis.protocol.internal.wire.Base64Url;
import jakarta.servlet.http.HttpServletRequest;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springdoc.webmvc.api.OpenApiWebMvcResource;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

class OpenApiTest {
  private static final String BASE = "/admin/v1";
  private static final Path FILE = Path.of("src/main/resources/openapi.yaml");
  private static final Pattern CHOICE = Pattern.compile("\\{\\w+:([a-z|]+)}");
  private static final SchemaRegistry SCHEMAS =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);

  @AutoClose private static TestServer server;
  private static JsonNode description;
  private static byte[] generated;

  private final Set<String> called = new TreeSet<>();
  private Api.Login edge;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    Installation installation = new Installation(folder);
    installation.set("propolis.console.enabled", "true");
    OpenApiGenerator.SETTINGS.forEach(installation::set);
    server = new TestServer(installation, new TestClock(), OpenApiGenerator.class);
    description =
        YAMLMapper.shared().readTree(server.api.admin("GET", "/openapi.yaml").expect(200).body());
    generated =
        server
            .bean("openApiResource", OpenApiWebMvcResource.class)
            .openapiYaml(request(), "", Locale.ROOT);
  }

  @Test
  void theFileIsWhatTheControllersAndRecordsGenerate() throws Exception {
    String heading = "# Generated from the controllers and records by OpenApiTest. Do not edit.\n";
    Path fresh =
        Files.writeString(Path.of("target/openapi.yaml"), heading + new String(generated, UTF_8));

    assertThat(FILE)
        .as("To take the change: cp as-server/%s as-server/%s", fresh, FILE)
        .hasSameTextualContentAs(fresh);
  }

  @Test
  void itDescribesExactlyTheControllersRoutes() {
    Set<String> routes = new TreeSet<>();
    for (RequestMappingInfo mapping :
        server
            .bean("requestMappingHandlerMapping", RequestMappingHandlerMapping.class)
            .getHandlerMethods()
            .keySet()) {
      for (String pattern : mapping.getPatternValues()) {
        for (RequestMethod method : mapping.getMethodsCondition().getMethods()) {
          spelledOut(pattern)
              // The pattern for members also takes a role in a role, which is always refused.
              .filter(path -> path.startsWith(BASE) && !path.contains("/roles/{name}/roles/"))
              .forEach(path -> routes.add(method + " " + unnamed(path.substring(BASE.length()))));
        }
      }
    }

    assertThat(operations().map(OpenApiTest::unnamed)).containsExactlyInAnyOrderElementsOf(routes);
  }

  @Test
  void everyOperationTakesAndAnswersWhatItDescribes() throws Exception {
    useBrokers();
    usePolicies();
    useTopicsAndQueries();
    useActivity();
    useRemovals();
    call("POST /keys/rotate");
    call(
        "POST /keys/replace-root",
        "{'old_root_key': '" + call("GET /root").text("root_key") + "'}");
    call("GET /audit?limit=2");

    assertThat(operations().filter(each -> !called.contains(each)))
        .containsExactly("GET /openapi.yaml");
  }

  @Test
  void aRefusalIsAsDescribedAndAnUndescribedMemberIsNoticed() {
    JsonNode error = description.at("/components/schemas/Failure");
    ObjectNode refusal = (ObjectNode) server.api.admin("GET", "/brokers/absent").expect(404).json();

    assertThat(violations(error, refusal)).isEmpty();
    assertThat(violations(error, refusal.put("more", 1))).isNotEmpty();
  }

  /** springdoc asks a request only for its URL, which the description does not use. */
  @SuppressWarnings("JdkObsolete") // The servlet API returns a StringBuffer.
  private static HttpServletRequest request() {
    return (HttpServletRequest)
        Proxy.newProxyInstance(
            OpenApiTest.class.getClassLoader(),
            new Class<?>[] {HttpServletRequest.class},
            (proxy, method, arguments) ->
                method.getName().equals("getRequestURL")
                    ? new StringBuffer("https://localhost")
                    : null);
  }

  private void useBrokers() throws Exception {
    edge = new Api.Login("edge", call("POST /brokers", "{'audience': 'edge'}").text("secret"));
    call("GET /brokers/edge");
    call("POST /brokers", "{'audience': 'spare'}");
    call("GET /brokers");
    call("DELETE /brokers/spare");
    String ca = SelfSigned.ec().certificatePem();
    call(
        "PUT /brokers/edge/address",
        Api.json(Map.of("host", "edge.example", "port", 8883, "broker_ca", ca, "server_ca", ca)));
    call("PUT /brokers/edge/ca", Api.json(Map.of("certificates", ca)));
    call("PUT /server-ca", Api.json(Map.of("certificates", ca)));
    call(
        "PUT /brokers/edge/tee",
        "{'back_end': 'simulator', 'public_key': '" + Base64Url.encode(Entropy.bytes(32)) + "'}");
    call(
        "PUT /brokers/edge/stream-key",
        "{'public_key': '" + SigningKey.generate().verifyingKey() + "'}");
    call(
        "PUT /brokers/edge/tls-key",
        Api.json(Map.of("certificate", SelfSigned.ec().certificatePem())));
  }

  private void usePolicies() {
    call("POST /clients", "{'name': 'a', 'publish': ['in/a']}");
    call("POST /clients", "{'name': 'b'}");
    call("GET /clients?limit=1");
    server.api.token(new Api.Login("a", call("POST /clients/a/secret").text("secret"))).expect(200);
    call("PUT /clients/a/attributes/ward", "{'value': '3'}");
    call("GET /clients/a/attributes");
    call("POST /roles", "{'name': 'r'}");
    call("POST /groups", "{'name': 'g'}");
    call(
        "POST /clients/import",
        "{'import_id': 'i', 'clients': [{'name': 'c', 'roles': ['r'], 'groups': [], 'attributes': [], 'rules': [], 'line': 2}]}");
    call("GET /clients/c");
    call("DELETE /roles/r/clients/c");
    Stream.of("suspend", "resume", "replace").forEach(act -> call("POST /clients/b/" + act));
    Stream.of("/roles/r/clients/a", "/groups/g/clients/a", "/groups/g/roles/r")
        .forEach(path -> call("PUT " + path));
    for (String who : List.of("/clients/a", "/roles/r")) {
      Answer rule =
          call(
              "POST " + who + "/rules",
              "{'effect': 'allow', 'action': 'sub', 'filter': 'x/#', 'max_qos': 0, 'share_groups': ['s']}");
      call("GET " + who + "/rules");
      call("GET /clients/a");
      String whole = call("GET /policy").body();
      call("POST /policy/preview", whole.replace("x/#", "y/#"));
      call("PUT /policy", whole);
      call("POST /clients/a/explain", "{'action': 'sub', 'topic': 'x/y', 'qos': 1}");
      call("DELETE " + who + "/rules/" + rule.json().get("id"));
    }
    Stream.of("/clients/a", "/roles/r", "/groups/g")
        .forEach(who -> call("GET " + who + "/memberships"));
    call("POST /owners", "{'name': 'o', 'subtrees': ['x/#']}");
    call("POST /users", "{'name': 'u', 'owner': 'o'}");
    Answer code = call("POST /enrolments", "{'roles': ['r'], 'expires_in': 60}");
    Stream.of("/roles", "/groups", "/owners", "/users", "/enrolments")
        .forEach(path -> call("GET " + path));
    call("DELETE /enrolments/" + code.json().get("id"));
  }

  private void useTopicsAndQueries() {
    call("PUT /protections", "{'filter': 'in/#', 'level': 'sealed', 'dry_run': true}");
    call("PUT /protections", "{'filter': 'in/#', 'level': 'sealed'}");
    call("PUT /protections", "{'filter': 'in/a', 'level': 'plain'}");
    call("PUT /protections", "{'filter': 'out/#', 'level': 'sealed'}");
    call("PUT /protections", "{'filter': 'e', 'level': 'e2e', 'unsigned': true}");
    call("GET /protections");
    call("PUT /retention", "{'filter': 'k', 'outlives_token': true}");
    call("GET /retention");
    call("POST /retention/remove", "{'filter': 'k/#'}");
    String sql =
        "CREATE STREAM s (ts TIMESTAMP, v INT) WITH (topic = \\u0027in/+\\u0027, time = \\u0027ts\\u0027);"
            + " CREATE TABLE t (k INT PRIMARY KEY); SELECT SUM(v) AS total FROM s JOIN t ON k = v GROUP BY TUMBLINGWINDOW(mi, 1);";
    call(
        "POST /brokers/edge/queries",
        "{'name': 'q', 'sql': '"
            + sql
            + "', 'output_topic': 'out/q', 'role': 'r', 'min_sources': 1, 'silence_ms': 5000, 'table': [{'name': 'k', 'values': []}]}");
    call("PUT /brokers/edge/queries/q/table", "{'columns': [{'name': 'k', 'values': ['1']}]}");
    call("PUT /protections", "{'filter': 'out/#', 'level': 'e2e'}");
    call("PUT /protections", "{'filter': 'out/#', 'level': 'plain'}");
    call("GET /brokers/edge/queries");
    call("GET /brokers/edge/queries/q");
    assertThat(server.api.admin("DELETE", "/brokers/edge").expectError(409, "conflict"))
        .contains("query 'q'");
  }

  private void useActivity() {
    new ReportingBroker(edge)
        .send(
            server.api,
            new ActivityReport(
                1,
                0,
                2,
                List.of(
                    ReportingBroker.connection(1, "a", "x/#"), ReportingBroker.connection(2, "a")),
                List.of(),
                List.of(
                    new ReportedRefusal(
                        "publish_refused",
                        "a",
                        "a",
                        "t",
                        "out_of_scope",
                        "no",
                        1,
                        server.clock.peek())),
                List.of()));
    Stream.of("/connections?limit=1", "/refusals", "/expiries")
        .forEach(path -> call("GET " + path));
  }

  private void useRemovals() {
    Stream.of(
            "/brokers/edge/queries/q",
            "/clients/a/attributes/ward",
            "/roles/r/clients/a",
            "/groups/g/clients/a",
            "/groups/g/roles/r",
            "/groups/g",
            "/roles/r",
            "/users/u",
            "/owners/o")
        .forEach(path -> call("DELETE " + path));
    call("POST /clients/a/retire");
    call("GET /clients");
    call("POST /clients/a/revoke");
  }

  private Answer call(String request) {
    return call(request, "");
  }

  /** Sends a body that is written with single quotes, and checks it and the answer. */
  private Answer call(String request, String body) {
    String[] words = request.split(" ", 2);
    String name =
        operations()
            .filter(each -> request.matches(each.replaceAll("\\{\\w+}", "[^/]+") + "(\\?.*)?"))
            .findFirst()
            .orElseThrow();
    called.add(name);
    JsonNode operation =
        description.get("paths").get(name.split(" ", 2)[1]).get(words[0].toLowerCase(Locale.ROOT));
    if (!body.isEmpty()) {
      JsonNode sent = JsonMapper.shared().readTree(body.replace('\'', '"'));
      assertThat(violations(schemaOf(operation.required("requestBody")), sent))
          .as(request)
          .isEmpty();
    }
    Answer answer = server.api.admin(words[0], words[1], body);
    JsonNode response = operation.get("responses").get(Integer.toString(answer.status()));
    assertThat(response).as("%s: %s", request, answer.body()).isNotNull();
    assertThat(violations(schemaOf(response), answer.json())).as(request).isEmpty();
    assertThat(readAndWrittenAgain(schemaOf(response), answer))
        .as(request)
        .isEqualTo(answer.body());
    return answer;
  }

  /** Reads an answer as the command line does, into the record that the schema is named for. */
  private static String readAndWrittenAgain(JsonNode schema, Answer answer) {
    JsonNode chosen =
        schema.has("oneOf")
            ? schema
                .get("oneOf")
                .valueStream()
                .filter(each -> violations(each, answer.json()).isEmpty())
                .findFirst()
                .orElseThrow()
            : schema;
    Class<?> record =
        server
            .bean("recordSchemas", RecordSchemas.class)
            .recordNamed(chosen.get("$ref").asString());
    return AdminJson.MAPPER.writeValueAsString(AdminJson.MAPPER.readValue(answer.body(), record));
  }

  private static JsonNode schemaOf(JsonNode message) {
    return message.requiredAt("/content/application~1json/schema");
  }

  private static List<?> violations(JsonNode schema, JsonNode value) {
    ObjectNode whole = ((ObjectNode) schema).deepCopy();
    whole.set("components", description.get("components"));
    return SCHEMAS.getSchema(whole).validate(value);
  }

  private static Stream<String> operations() {
    return description
        .get("paths")
        .propertyStream()
        .flatMap(
            path ->
                path.getValue().propertyNames().stream()
                    .filter(member -> !member.equals("parameters"))
                    .map(method -> method.toUpperCase(Locale.ROOT) + " " + path.getKey()));
  }

  /** Turns a pattern with choices, as in {@code {kind:roles|groups}}, into a path for each. */
  private static Stream<String> spelledOut(String pattern) {
    Matcher choice = CHOICE.matcher(pattern);
    return choice.find()
        ? Arrays.stream(choice.group(1).split("\\|", -1))
            .flatMap(word -> spelledOut(CHOICE.matcher(pattern).replaceFirst(word)))
        : Stream.of(pattern);
  }

  private static String unnamed(String path) {
    return path.replaceAll("\\{\\w+}", "{}");
  }
}

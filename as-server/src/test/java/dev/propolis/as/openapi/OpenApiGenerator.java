package dev.propolis.as.openapi;

import static java.util.Objects.requireNonNull;

import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.adminapi.internal.CommonApi.Failure;
import dev.propolis.as.internal.http.Slice;
import dev.propolis.as.internal.policy.Authority;
import io.swagger.v3.core.converter.ModelConverters;
import io.swagger.v3.oas.models.Components;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.PathItem;
import io.swagger.v3.oas.models.Paths;
import io.swagger.v3.oas.models.SpecVersion;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.JsonSchema;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.parameters.Parameter;
import io.swagger.v3.oas.models.responses.ApiResponse;
import io.swagger.v3.oas.models.security.SecurityRequirement;
import io.swagger.v3.oas.models.security.SecurityScheme;
import io.swagger.v3.oas.models.servers.Server;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springdoc.core.configuration.SpringDocConfiguration;
import org.springdoc.core.customizers.OpenApiCustomizer;
import org.springdoc.core.customizers.OperationCustomizer;
import org.springdoc.core.properties.SpringDocConfigProperties;
import org.springdoc.core.utils.SpringDocUtils;
import org.springdoc.webmvc.core.configuration.SpringDocWebMvcConfiguration;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.MethodParameter;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** Sets springdoc up to describe the admin API, in a test's server. */
@Configuration(proxyBeanMethods = false)
@ImportAutoConfiguration({
  SpringDocConfiguration.class,
  SpringDocConfigProperties.class,
  SpringDocWebMvcConfiguration.class
})
public class OpenApiGenerator {
  public static final Map<String, String> SETTINGS =
      Map.of(
          "springdoc.paths-to-match", AdminJson.BASE_PATH + "/**",
          "springdoc.default-produces-media-type", "application/json",
          "springdoc.override-with-generic-response", "false",
          "springdoc.writer-with-order-by-keys", "true");

  /** A controller that is not named here gets a tag of its own. */
  private static final Map<String, String> TAGS =
      Map.ofEntries(
          Map.entry("KeyController", "Keys"),
          Map.entry("BrokerController", "Brokers"),
          Map.entry("CaController", "Brokers"),
          Map.entry("DeploymentController", "Queries"),
          Map.entry("ClientController", "Clients"),
          Map.entry("ClientImportController", "Clients"),
          Map.entry("ActivityController", "Activity"),
          Map.entry("AttributeController", "Clients"),
          Map.entry("EnrolmentController", "Clients"),
          Map.entry("ExplainController", "Policies"),
          Map.entry("RuleController", "Policies"),
          Map.entry("WholePolicyController", "Policies"),
          Map.entry("DirectoryController", "Policies"),
          Map.entry("ProtectionController", "Topics"),
          Map.entry("RetentionController", "Topics"),
          Map.entry("ResourceOwnerController", "People"),
          Map.entry("AccountController", "People"),
          Map.entry("AuditController", "Server"),
          Map.entry("OpenApiController", "Server"));

  private static final Pattern CHOICE = Pattern.compile("\\{(\\w+):([a-z|]+)}");
  private static final String ROUTE = "x-route";

  private final SourceComments comments = new SourceComments();

  OpenApiGenerator() throws IOException {
    SpringDocUtils.getConfig().addRequestWrapperToIgnore(Authority.class);
  }

  @Bean
  RecordSchemas recordSchemas(
      @Qualifier("requestMappingHandlerMapping") RequestMappingHandlerMapping routes) {
    return new RecordSchemas(
        comments,
        routes.getHandlerMethods().values().stream()
            .flatMap(route -> Stream.of(route.getMethodParameters()))
            .filter(parameter -> parameter.hasParameterAnnotation(RequestBody.class))
            .map(MethodParameter::getParameterType)
            .collect(Collectors.toSet()));
  }

  @Bean
  OpenAPI head() {
    return new OpenAPI(SpecVersion.V31)
        .info(
            new Info()
                .title("Propolis admin API")
                .version("1")
                .description(
                    "A body has at most 128 KiB. A member that is not named here is refused."))
        .addServersItem(new Server().url(AdminJson.BASE_PATH))
        .addSecurityItem(new SecurityRequirement().addList("adminToken"))
        .components(
            new Components()
                .addSecuritySchemes("adminToken", bearer())
                .addSecuritySchemes(
                    "ownerToken", bearer().description("Only within the owner's subtrees.")));
  }

  @Bean
  OperationCustomizer operations(
      @Qualifier("requestMappingHandlerMapping") RequestMappingHandlerMapping routes) {
    Map<Method, String> patterns = new HashMap<>();
    routes
        .getHandlerMethods()
        .forEach(
            (mapping, route) ->
                patterns.put(route.getMethod(), mapping.getPatternValues().iterator().next()));
    return (operation, route) -> {
      operation.addExtension(
          ROUTE, patterns.get(route.getMethod()).substring(AdminJson.BASE_PATH.length()));
      return describe(operation, route);
    };
  }

  @Bean
  OpenApiCustomizer whole() {
    return api -> {
      Paths paths = new Paths();
      api.getPaths()
          .values()
          .forEach(
              item ->
                  item.readOperationsMap()
                      .forEach(
                          (method, operation) ->
                              spellOut(
                                  paths,
                                  method,
                                  (String) operation.getExtensions().remove(ROUTE),
                                  operation)));
      api.setPaths(paths);
      ModelConverters.getInstance(true)
          .readAll(Failure.class)
          .forEach(api.getComponents()::addSchemas);
      api.getComponents()
          .addResponses(
              "Refusal",
              new ApiResponse()
                  .description(
                      "400 bad request, 401 wrong token, 403 not for an owner, 404 unknown name, 409 conflict, 429 too many failures, 500, 503 full disk.")
                  .content(
                      new Content()
                          .addMediaType(
                              "application/json",
                              new MediaType()
                                  .schema(new JsonSchema().$ref("#/components/schemas/Failure")))));
    };
  }

  private Operation describe(Operation operation, HandlerMethod route) {
    String controller = route.getBeanType().getSimpleName();
    operation
        .operationId(route.getMethod().getName())
        .tags(List.of(TAGS.getOrDefault(controller, controller)))
        .summary(
            requireNonNull(comments.of(route.getMethod()), route + " needs a sentence of Javadoc"));
    if (List.of(route.getMethod().getParameterTypes()).contains(Authority.class)) {
      Stream.of("adminToken", "ownerToken")
          .forEach(token -> operation.addSecurityItem(new SecurityRequirement().addList(token)));
    }
    if (operation.getParameters() != null) {
      operation.getParameters().forEach(OpenApiGenerator::narrow);
    }
    if (controller.equals("OpenApiController")) {
      operation
          .getResponses()
          .get("200")
          .content(new Content().addMediaType("application/yaml", new MediaType()));
    }
    operation.getResponses().addApiResponse("default", new ApiResponse().$ref("Refusal"));
    return operation;
  }

  /** Controllers take every parameter as text, so as to refuse a bad one in their own words. */
  private static void narrow(Parameter parameter) {
    Object usual = parameter.getSchema().getDefault();
    Schema<Object> schema =
        switch (parameter.getName()) {
          case "id", "before" -> RecordSchemas.of("integer");
          case "limit" -> RecordSchemas.number(1, Slice.MAX_SIZE);
          default ->
              parameter.getIn().equals("path") ? RecordSchemas.name() : RecordSchemas.of("string");
        };
    if (parameter.getName().equals("limit")) {
      schema.setDefault(Integer.valueOf(usual.toString()));
    }
    parameter.setSchema(schema);
  }

  /**
   * Gives each choice in a route, as in {@code {kind:roles|groups}}, a path of its own. The choice
   * takes the place of the word "subject", or "member", in the method's name and Javadoc.
   */
  private static void spellOut(
      Paths paths, PathItem.HttpMethod method, String path, Operation operation) {
    Matcher choice = CHOICE.matcher(path);
    if (!choice.find()) {
      // The pattern for members also takes a role in a role, which is always refused.
      if (!path.startsWith("/roles/{name}/roles/")) {
        paths.computeIfAbsent(path, absent -> new PathItem()).operation(method, operation);
      }
      return;
    }
    String variable = choice.group(1);
    String word = variable.equals("kind") ? "subject" : "member";
    for (String plural : choice.group(2).split("\\|", -1)) {
      String kind = plural.substring(0, plural.length() - 1);
      List<Parameter> others =
          operation.getParameters().stream()
              .filter(each -> !each.getName().equals(variable))
              .toList();
      spellOut(
          paths,
          method,
          CHOICE.matcher(path).replaceFirst(plural),
          new Operation()
              .tags(operation.getTags())
              .operationId(
                  operation
                      .getOperationId()
                      .replace(StringUtils.capitalize(word), StringUtils.capitalize(kind)))
              .summary(operation.getSummary().replace(word, kind))
              .parameters(others.isEmpty() ? null : others)
              .requestBody(operation.getRequestBody())
              .responses(operation.getResponses())
              .security(operation.getSecurity()));
    }
  }

  private static SecurityScheme bearer() {
    return new SecurityScheme().type(SecurityScheme.Type.HTTP).scheme("bearer");
  }
}

package dev.propolis.adminapi.internal;

import com.fasterxml.jackson.annotation.JsonInclude.Include;
import dev.propolis.protocol.internal.grant.TeeKind;
import dev.propolis.protocol.internal.policy.Action;
import java.lang.reflect.RecordComponent;
import java.util.Locale;
import java.util.stream.Stream;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/**
 * How the records look as JSON. Members are in snake case, and enums in lower case. An empty {@code
 * Optional} is left out, unless it has {@code @JsonInclude}: then it is null.
 */
public final class AdminJson {
  public static final String BASE_PATH = "/admin/v1";

  /** Reads answers, to which a later server may add members. The server has a stricter reader. */
  public static final JsonMapper MAPPER =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enumNamingStrategy((config, type, name) -> label(constant(type.getRawType(), name)))
          .changeDefaultPropertyInclusion(all -> all.withValueInclusion(Include.NON_ABSENT))
          .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
          .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
          .build();

  private AdminJson() {}

  public static String name(RecordComponent member) {
    return member.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
  }

  /** Returns the word for an enum's constant. */
  public static String label(Object constant) {
    if (constant instanceof Action action) {
      return action.label();
    }
    return constant instanceof TeeKind kind
        ? kind.label()
        : constant.toString().toLowerCase(Locale.ROOT);
  }

  private static Object constant(Class<?> type, String name) {
    return Stream.of(type.getEnumConstants())
        .filter(each -> each.toString().equals(name))
        .findFirst()
        .orElseThrow();
  }
}

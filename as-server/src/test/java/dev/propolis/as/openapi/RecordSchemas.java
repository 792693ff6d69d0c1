package dev.propolis.as.openapi;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.adminapi.internal.Member;
import dev.propolis.adminapi.internal.Secret;
import io.swagger.v3.core.converter.AnnotatedType;
import io.swagger.v3.core.converter.ModelConverter;
import io.swagger.v3.core.converter.ModelConverterContext;
import io.swagger.v3.core.util.Json;
import io.swagger.v3.oas.models.media.JsonSchema;
import io.swagger.v3.oas.models.media.Schema;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.core.ResolvableType;

/**
 * Tells springdoc how the records look as JSON. Its own converter runs on Jackson 2, and knows
 * neither the API's mapper nor the server's reader.
 */
public final class RecordSchemas implements ModelConverter {
  private final SourceComments comments;
  private final Set<Class<?>> requests;
  private final Map<String, Class<?>> records = new HashMap<>();

  RecordSchemas(SourceComments comments, Set<Class<?>> requests) {
    this.comments = comments;
    this.requests = requests;
  }

  @Override
  public Schema<?> resolve(
      AnnotatedType annotated, ModelConverterContext context, Iterator<ModelConverter> others) {
    Class<?> type = Json.mapper().constructType(annotated.getType()).getRawClass();
    if (type.getPackage() == AdminJson.class.getPackage()) {
      return schema(ResolvableType.forClass(type), null, context);
    }
    return others.hasNext() ? others.next().resolve(annotated, context, others) : null;
  }

  public Class<?> recordNamed(String reference) {
    return records.get(reference);
  }

  static Schema<Object> of(String type) {
    Schema<Object> schema = new JsonSchema();
    schema.addType(type);
    return schema;
  }

  static Schema<Object> number(int min, int max) {
    Schema<Object> number = of("integer");
    number.setMinimum(BigDecimal.valueOf(min));
    number.setMaximum(BigDecimal.valueOf(max));
    return number;
  }

  static Schema<Object> name() {
    Schema<Object> name = of("string");
    name.setMinLength(1);
    name.setMaxLength(64);
    return name;
  }

  private Schema<?> schema(
      ResolvableType generic, RecordComponent member, ModelConverterContext context) {
    Class<?> type = generic.toClass();
    if (type == Optional.class) {
      return schema(generic.getGeneric(), member, context);
    } else if (type == List.class) {
      Schema<Object> list = of("array");
      list.setItems(schema(generic.getGeneric(), member, context));
      Member.Range size = member.getAnnotation(Member.Range.class);
      if (size != null) {
        list.setMinItems(size.min());
        list.setMaxItems(size.max());
      }
      return list;
    } else if (type.isSealed() && type.isInterface()) {
      Schema<Object> choice = new JsonSchema();
      for (Class<?> each : type.getPermittedSubclasses()) {
        choice.addOneOfItem(reference(each, context));
      }
      return choice;
    }
    return type.isRecord() && type != Secret.class ? reference(type, context) : value(type, member);
  }

  private Schema<?> reference(Class<?> record, ModelConverterContext context) {
    Schema<Object> object = of("object");
    object.setDescription(comments.of(record));
    object.setAdditionalProperties(false);
    addMembers(record, object, context);
    context.defineModel(record.getSimpleName(), object);
    String reference = "#/components/schemas/" + record.getSimpleName();
    records.put(reference, record);
    return new JsonSchema().$ref(reference);
  }

  private void addMembers(Class<?> record, Schema<Object> object, ModelConverterContext context) {
    for (RecordComponent member : record.getRecordComponents()) {
      if (member.getAccessor().isAnnotationPresent(JsonUnwrapped.class)) {
        addMembers(member.getType(), object, context);
        continue;
      }
      Schema<?> schema = schema(ResolvableType.forType(member.getGenericType()), member, context);
      JsonInclude inclusion = member.getAccessor().getAnnotation(JsonInclude.class);
      boolean optional = member.getType() == Optional.class;
      boolean written =
          inclusion == null ? !optional : inclusion.value() == JsonInclude.Include.ALWAYS;
      if (optional
          && (written || (requests.contains(record) && schema.getTypes().contains("string")))) {
        schema = orNull(schema);
      }
      if (comments.of(member) != null) {
        schema.setDescription(comments.of(member));
      }
      object.addProperty(AdminJson.name(member), schema);
      if (requests.contains(record) ? mustBeSent(member) : written) {
        object.addRequiredItem(AdminJson.name(member));
      }
    }
  }

  private static boolean mustBeSent(RecordComponent member) {
    return member.getType() == String.class
        || member.getType().isEnum()
        || member.getAccessor().isAnnotationPresent(JsonProperty.class);
  }

  private static Schema<?> orNull(Schema<?> schema) {
    if (schema.get$ref() == null) {
      schema.addType("null");
      return schema;
    }
    return new JsonSchema().addOneOfItem(schema).addOneOfItem(of("null"));
  }

  private Schema<?> value(Class<?> type, RecordComponent member) {
    if (type == boolean.class || type == Boolean.class) {
      return of("boolean");
    } else if (type.isPrimitive() || Number.class.isAssignableFrom(type)) {
      Member.Range range = member.getAnnotation(Member.Range.class);
      return range == null ? of("integer") : number(range.min(), range.max());
    } else if (type == Map.class) {
      return of("object");
    }
    Schema<Object> text =
        member.isAnnotationPresent(Member.Name.class)
                || member.isAnnotationPresent(Member.ClientName.class)
            ? name()
            : of("string");
    if (type.isEnum()) {
      Stream.of(type.getEnumConstants()).map(AdminJson::label).forEach(text::addEnumItemObject);
    } else if (type == Instant.class) {
      text.setFormat("date-time");
    } else if (type == Secret.class) {
      text.setDescription(comments.of(Secret.class));
    } else if (member.isAnnotationPresent(Member.OneOf.class)) {
      Stream.of(member.getAnnotation(Member.OneOf.class).value()).forEach(text::addEnumItemObject);
    } else if (member.isAnnotationPresent(Member.Filter.class)) {
      text.setDescription(comments.of(Member.Filter.class));
    } else if (member.isAnnotationPresent(Member.PublicKey.class)) {
      text.setDescription(comments.of(Member.PublicKey.class));
      text.setPattern("^[A-Za-z0-9_-]{43}$");
    }
    return text;
  }
}

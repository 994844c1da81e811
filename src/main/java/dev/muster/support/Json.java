package dev.muster.support;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.Nulls;
import dev.muster.model.Bytes;
import dev.muster.model.ExternalName;
import dev.muster.model.ExternalNames;
import dev.muster.model.Words;
import java.lang.annotation.Annotation;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.EnumNamingStrategies;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.PropertyName;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedField;
import tools.jackson.databind.introspect.AnnotatedParameter;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.NamedType;
import tools.jackson.databind.module.SimpleModule;

/**
 * The one JSON form of Muster's records, in the store, on the link and in the API.
 *
 * <p>Records need no annotations. Enums are in kebab case, and a sealed type's member is named in
 * {@code type}. So that formats can grow, an unknown field is ignored, and a missing one reads as
 * null, zero, false or, for a collection that is not nullable, empty.
 */
public final class Json {
  public static final JsonMapper MAPPER = mapper(false);

  /** Made on first use, since most commands never need it. */
  private static final class Strict {
    static final JsonMapper MAPPER = mapper(true);
  }

  private Json() {}

  private static JsonMapper mapper(boolean strict) {
    return JsonMapper.builder()
        .annotationIntrospector(new Conventions(strict))
        .addModule(bytesAsBase64().addDeserializer(String.class, new SharedStrings()))
        .enumNamingStrategy(EnumNamingStrategies.KEBAB_CASE)
        .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
        .enable(MapperFeature.INFER_RECORD_GETTERS_FROM_COMPONENTS_ONLY)
        .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
        .changeDefaultPropertyInclusion(
            inclusion -> inclusion.withValueInclusion(JsonInclude.Include.NON_NULL))
        .build();
  }

  /** Reads JSON from another process, and refuses a null where the record allows none. */
  public static <T> T readWhole(byte[] json, Class<T> type) {
    return Strict.MAPPER.readValue(json, type);
  }

  public static byte[] bytes(Object value) {
    return MAPPER.writeValueAsBytes(value);
  }

  public static String text(Object value) {
    return MAPPER.writeValueAsString(value);
  }

  /** Indented JSON that is safe to print on a terminal. */
  public static String indented(Object value) {
    Separators separators =
        Separators.createDefaultInstance()
            .withObjectNameValueSpacing(Separators.Spacing.AFTER)
            .withObjectEmptySeparator("")
            .withArrayEmptySeparator("");
    DefaultPrettyPrinter printer =
        new DefaultPrettyPrinter(separators)
            .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);
    // JSON allows some control characters unescaped, and a terminal would act on them.
    StringBuilder text = new StringBuilder();
    MAPPER
        .writer()
        .with(printer)
        .writeValueAsString(value)
        .chars()
        .forEach(unit -> {
          if (unit != '\n' && Words.isControl(unit)) {
            text.append("\\u").append(HexFormat.of().toHexDigits((char) unit));
          } else {
            text.append((char) unit);
          }
        });
    return text.toString();
  }

  public static <T> T read(byte[] json, Class<T> type) {
    return MAPPER.readValue(json, type);
  }

  public static <T> T read(String json, Class<T> type) {
    return MAPPER.readValue(json, type);
  }

  /** Whether it is a sealed interface of Muster's, whose members JSON names in {@code type}. */
  public static boolean isUnion(Class<?> type) {
    return type.isInterface() && type.isSealed() && type.getName().startsWith("dev.muster.");
  }

  /** The {@code type} of a union's member. */
  public static String tag(Class<?> member) {
    return ExternalNames.of(member).replaceAll("(?<=.)(?=[A-Z])", "-").toLowerCase(Locale.ROOT);
  }

  private static SimpleModule bytesAsBase64() {
    return new SimpleModule()
        .addSerializer(
            Bytes.class,
            new ValueSerializer<Bytes>() {
              @Override
              public void serialize(Bytes value, JsonGenerator out, SerializationContext context) {
                out.writeBinary(value.toArray());
              }
            })
        .addDeserializer(
            Bytes.class,
            new ValueDeserializer<Bytes>() {
              @Override
              public Bytes deserialize(JsonParser in, DeserializationContext context) {
                return Bytes.of(in.getBinaryValue());
              }
            });
  }

  private static final class Conventions extends JacksonAnnotationIntrospector {
    private static final long serialVersionUID = 1;

    private final boolean strict;

    Conventions(boolean strict) {
      this.strict = strict;
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
    private interface Tagged {}

    @Override
    protected <A extends Annotation> @Nullable A _findAnnotation(Annotated target, Class<A> type) {
      if (type == JsonTypeInfo.class
          && target instanceof AnnotatedClass
          && (isUnion(target.getRawType())
              || Arrays.stream(target.getRawType().getInterfaces()).anyMatch(Json::isUnion))) {
        return Tagged.class.getAnnotation(type);
      }
      return super._findAnnotation(target, type);
    }

    @Override
    public @Nullable List<NamedType> findSubtypes(MapperConfig<?> config, Annotated target) {
      if (!(target instanceof AnnotatedClass) || !isUnion(target.getRawType())) {
        return null;
      }
      return Arrays.stream(target.getRawType().getPermittedSubclasses())
          .map(member -> new NamedType(member, tag(member)))
          .toList();
    }

    @Override
    public @Nullable PropertyName findRenameByField(
        MapperConfig<?> config, AnnotatedField field, PropertyName implicit) {
      return Stream.ofNullable(field.getDeclaringClass().getRecordComponents())
          .flatMap(Stream::of)
          .filter(each ->
              each.getName().equals(field.getName())
                  && each.isAnnotationPresent(ExternalName.class))
          .findFirst()
          .map(each -> PropertyName.construct(ExternalNames.of(each)))
          .orElse(null);
    }

    @Override
    public String findTypeName(MapperConfig<?> config, AnnotatedClass type) {
      return tag(type.getRawType());
    }

    @Override
    public JsonSetter.Value findSetterInfo(MapperConfig<?> config, Annotated target) {
      Class<?> type = target.getRawType();
      boolean collection =
          Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
      if (!(target instanceof AnnotatedParameter parameter)
          || type.isPrimitive()
          || isNullable(parameter)) {
        return JsonSetter.Value.empty();
      }
      Nulls otherwise = strict ? Nulls.FAIL : Nulls.DEFAULT;
      return JsonSetter.Value.construct(collection ? Nulls.AS_EMPTY : otherwise, otherwise);
    }

    private static boolean isNullable(AnnotatedParameter parameter) {
      Class<?> owner = parameter.getDeclaringClass();
      return !owner.isRecord()
          || owner
              .getRecordComponents()[parameter.getIndex()]
              .getAnnotatedType()
              .isAnnotationPresent(Nullable.class);
    }
  }
}

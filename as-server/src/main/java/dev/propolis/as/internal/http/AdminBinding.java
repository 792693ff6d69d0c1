package dev.propolis.as.internal.http;

import static java.util.Objects.requireNonNull;

import dev.propolis.adminapi.internal.AdminJson;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.HandlerMethodReturnValueHandler;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.handler.MappedInterceptor;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;

/**
 * Reads and writes the admin API's records in place of Spring's converters. Those would coerce
 * members, log answers, and let an Accept header fail a request whose change has been made.
 */
@Component
class AdminBinding implements HandlerMethodArgumentResolver, HandlerMethodReturnValueHandler {
  private static final Set<String> CHANGING_METHODS = Set.of("POST", "PUT", "PATCH", "DELETE");

  @Autowired
  void precedeSpringsOwn(RequestMappingHandlerAdapter adapter) {
    adapter.setArgumentResolvers(prepend(this, adapter.getArgumentResolvers()));
    adapter.setReturnValueHandlers(prepend(this, adapter.getReturnValueHandlers()));
  }

  /** A change that takes no record refuses every member. */
  @Bean
  static MappedInterceptor refuseUnreadMembers() {
    return new MappedInterceptor(
        new String[] {AdminJson.BASE_PATH + "/**"},
        new HandlerInterceptor() {
          @Override
          public boolean preHandle(
              HttpServletRequest request, HttpServletResponse response, Object handler) {
            if (CHANGING_METHODS.contains(request.getMethod())
                && handler instanceof HandlerMethod route
                && Stream.of(route.getMethodParameters()).noneMatch(AdminBinding::isBody)) {
              Body.of(request).requireNoMembers();
            }
            return true;
          }
        });
  }

  @Override
  public boolean supportsParameter(MethodParameter parameter) {
    return isBody(parameter);
  }

  @Override
  public Object resolveArgument(
      MethodParameter parameter,
      @Nullable ModelAndViewContainer view,
      NativeWebRequest request,
      @Nullable WebDataBinderFactory binders) {
    Body body = Body.of((HttpServletRequest) request.getNativeRequest());
    boolean required =
        requireNonNull(parameter.getParameterAnnotation(RequestBody.class)).required();
    return (body.isEmpty() && !required ? Members.none() : body.json())
        .as(parameter.getParameterType());
  }

  @Override
  public boolean supportsReturnType(MethodParameter result) {
    return result.getParameterType().getPackageName().equals(AdminJson.class.getPackageName());
  }

  @Override
  public void handleReturnValue(
      @Nullable Object answer,
      MethodParameter result,
      ModelAndViewContainer view,
      NativeWebRequest request)
      throws IOException {
    view.setRequestHandled(true);
    HttpServletResponse response =
        requireNonNull(request.getNativeResponse(HttpServletResponse.class));
    response.setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
    Json.write(requireNonNull(answer), response);
  }

  private static boolean isBody(MethodParameter parameter) {
    return parameter.hasParameterAnnotation(RequestBody.class);
  }

  private static <T> List<T> prepend(T first, @Nullable List<T> others) {
    return Stream.concat(Stream.of(first), requireNonNull(others).stream()).toList();
  }
}

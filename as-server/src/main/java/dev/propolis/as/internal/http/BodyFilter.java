package dev.propolis.as.internal.http;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.web.filter.OncePerRequestFilter;

/** Reads each request's {@link Body}, so that no route can forget the bound. */
public final class BodyFilter extends OncePerRequestFilter {
  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    try {
      Body.of(request);
    } catch (Refusal refusal) {
      refusal.writeTo(response);
      return;
    }
    chain.doFilter(request, response);
  }
}

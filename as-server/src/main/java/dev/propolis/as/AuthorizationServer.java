package dev.propolis.as;

import dev.propolis.as.internal.settings.ListenerSettings;
import dev.propolis.as.internal.settings.Settings;
import java.time.Clock;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.tomcat.autoconfigure.servlet.TomcatServletWebServerAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.DispatcherServletAutoConfiguration;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;

/**
 * The authorization server.
 *
 * <p>It names the auto-configurations that it wants. The full set starts more slowly, and adds
 * static resources and filters that parse request bodies before authentication.
 */
@SpringBootConfiguration(proxyBeanMethods = false)
@ImportAutoConfiguration({
  TomcatServletWebServerAutoConfiguration.class,
  DispatcherServletAutoConfiguration.class
})
@EnableWebMvc
@ComponentScan("dev.propolis.as.internal")
public class AuthorizationServer {
  public static void main(String[] args) {
    application(Clock.systemUTC()).run(args);
  }

  /** Returns an application that checks its settings before it opens a port or the database. */
  static SpringApplication application(Clock clock) {
    SpringApplication application = new SpringApplication(AuthorizationServer.class);
    application.addInitializers(
        context -> {
          ListenerSettings.check(context.getEnvironment(), clock);
          context
              .getBeanFactory()
              .registerSingleton("settings", Settings.read(context.getEnvironment()));
          context.getBeanFactory().registerSingleton("clock", clock);
        });
    return application;
  }
}

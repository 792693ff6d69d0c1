package dev.propolis.it.lifecycle;

import java.util.List;
import java.util.concurrent.Future;

/**
 * The stock broker, which stops its extensions for each {@code -} on standard input, and starts
 * them in new class loaders for each {@code +}. The community edition has no other way to do so.
 */
public final class ReloadingBroker {
  private ReloadingBroker() {}

  public static void main(String[] arguments) throws Exception {
    Object server = Class.forName("com.hivemq.HiveMQServer").getConstructor().newInstance();
    server.getClass().getMethod("start").invoke(server);
    Object injector = server.getClass().getMethod("getInjector").invoke(server);
    Class<?> bootstrap = Class.forName("com.hivemq.extensions.ExtensionBootstrap");
    Object extensions =
        Class.forName("com.google.inject.Injector")
            .getMethod("getInstance", Class.class)
            .invoke(injector, bootstrap);
    int steps = 0;
    for (int command = System.in.read(); command >= 0; command = System.in.read()) {
      if (command == '-') {
        bootstrap.getMethod("stopExtensionSystem").invoke(extensions);
      } else {
        Class<?> embedded = Class.forName("com.hivemq.embedded.EmbeddedExtension");
        ((Future<?>)
                bootstrap
                    .getMethod("startExtensionSystem", embedded)
                    .invoke(extensions, (Object) null))
            .get();
      }
      List<Thread> threads =
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> thread.getName().startsWith("propolis-"))
              .toList();
      for (Thread thread : command == '-' ? threads : List.<Thread>of()) {
        thread.join(10_000);
      }
      System.out.println(
          "step "
              + ++steps
              + " leaves "
              + threads.stream().filter(Thread::isAlive).map(Thread::getName).toList());
    }
  }
}

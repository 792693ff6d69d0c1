package dev.propolis.tools.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.propolis.adminapi.internal.ActivityApi.ConnectionPage;
import dev.propolis.adminapi.internal.ActivityApi.ExpiryKind;
import dev.propolis.adminapi.internal.ActivityApi.ExpiryPage;
import dev.propolis.adminapi.internal.ActivityApi.RefusalPage;
import dev.propolis.adminapi.internal.ActivityApi.RefusalSource;
import dev.propolis.adminapi.internal.AdminJson;
import dev.propolis.tools.internal.common.CommandException;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The admin routes that show what is going on. Each method follows the server's pages. */
public record Activity(AdminHttp http) {
  /**
   * What to list. An empty text chooses all.
   *
   * @param after where an earlier listing has ended
   */
  public record Selection(String client, String broker, String after, int limit) {
    public static final Selection ALL = new Selection("", "", "", Integer.MAX_VALUE);
  }

  public ConnectionPage connections(Selection selection) throws CommandException {
    List<ConnectionPage> pages =
        pages("/connections?", selection, ConnectionPage.class, ConnectionPage::nextAfter);
    ConnectionPage last = pages.get(pages.size() - 1);
    return new ConnectionPage(
        pages.stream().flatMap(page -> page.connections().stream()).toList(),
        last.total(),
        last.brokers(),
        last.nextAfter());
  }

  public RefusalPage refusals(Selection selection, @Nullable RefusalSource source)
      throws CommandException {
    List<RefusalPage> pages =
        pages(
            "/refusals?source=" + labelOf(source) + "&",
            selection,
            RefusalPage.class,
            RefusalPage::nextAfter);
    return new RefusalPage(
        pages.stream().flatMap(page -> page.refusals().stream()).toList(),
        pages.get(pages.size() - 1).nextAfter());
  }

  public ExpiryPage expiries(Selection selection, @Nullable ExpiryKind kind)
      throws CommandException {
    List<ExpiryPage> pages =
        pages(
            "/expiries?kind=" + labelOf(kind) + "&",
            selection,
            ExpiryPage.class,
            ExpiryPage::nextAfter);
    return new ExpiryPage(
        pages.stream().flatMap(page -> page.expiries().stream()).toList(),
        pages.get(pages.size() - 1).nextAfter());
  }

  private <P> List<P> pages(
      String route, Selection selection, Class<P> type, Function<P, Optional<String>> nextAfter)
      throws CommandException {
    if (selection.limit() < 1) {
      throw new CommandException("the limit must be at least 1");
    }
    List<P> pages = new ArrayList<>();
    Optional<String> after = Optional.of(selection.after());
    for (int left = selection.limit();
        left > 0 && after.isPresent();
        left -= AdminApi.MAX_PAGE_SIZE) {
      P page =
          http.get(
              route
                  + "client="
                  + encoded(selection.client())
                  + "&broker="
                  + encoded(selection.broker())
                  + "&after="
                  + encoded(after.get())
                  + "&limit="
                  + Math.min(left, AdminApi.MAX_PAGE_SIZE),
              type);
      pages.add(page);
      after = nextAfter.apply(page);
    }
    return pages;
  }

  private static String labelOf(@Nullable Object constant) {
    return constant == null ? "" : AdminJson.label(constant);
  }

  private static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8);
  }
}

package dev.propolis.as.internal.console;

import dev.propolis.adminapi.internal.QueryApi.NewQuery;
import dev.propolis.adminapi.internal.QueryApi.QueryStatus;
import dev.propolis.as.internal.brokers.BrokerStore;
import dev.propolis.as.internal.queries.Queries;
import dev.propolis.as.internal.queries.QueryStates;
import dev.propolis.query.internal.manifest.Membership;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.servlet.View;

/** The queries that are deployed. */
@ConsoleController
@RequestMapping(QueryPages.PATH)
record QueryPages(Queries queries, QueryStates states, BrokerStore brokers, Notices notices) {
  static final String PATH = "/console/queries";

  private static final int MAX_SILENCE_SECONDS = 86_400;

  record Listed(String audience, QueryStatus query) {}

  @GetMapping
  Page list(@RequestAttribute Form form) {
    List<String> audiences = brokers.audiences();
    List<Listed> all = new ArrayList<>();
    for (String audience : audiences) {
      states
          .on(audience, /* withSql= */ true)
          .forEach(query -> all.add(new Listed(audience, query)));
    }
    return new Page("queries", "Queries")
        .with("audiences", audiences)
        .with("paging", Paging.of(form, PATH, all));
  }

  @PostMapping
  View deploy(@RequestAttribute Form form) {
    return form.attempt(
        () -> list(form),
        () -> {
          String name = form.validName("name");
          Optional<Integer> minimum =
              form.optionalNumber("min_sources", "The fewest sources", 1, Membership.MAX_SOURCES);
          Optional<Long> silence =
              form.optionalNumber("silence", "The silence", 0, MAX_SILENCE_SECONDS)
                  .map(s -> 1000L * s);
          NewQuery request =
              new NewQuery(
                  name,
                  // Browsers send CRLF, which would give the text another hash than from a file.
                  form.exact("sql").replace("\r\n", "\n"),
                  form.text("output_topic"),
                  form.optionalName("role"),
                  minimum,
                  silence,
                  form.has("replace"),
                  List.of());
          queries.deploy(form.text("broker"), request);
          return notices.done("Deployed the query " + name + ".", PATH);
        });
  }

  @PostMapping("/withdraw")
  View withdraw(@RequestAttribute Form form) {
    String name = form.validName("name");
    if (!form.isConfirmed()) {
      return form.askToConfirm(
          "Withdraw the query " + name,
          "Its open windows are lost, and its consumers get no further result.",
          PATH);
    }
    return notices.done(
        "Withdrew the query " + name + ".",
        Optional.of(queries.withdraw(form.text("broker"), name)),
        PATH);
  }
}

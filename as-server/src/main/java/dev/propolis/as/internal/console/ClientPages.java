package dev.propolis.as.internal.console;

import dev.propolis.adminapi.internal.ClientApi.NewSecret;
import dev.propolis.adminapi.internal.Secret;
import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.activity.Choice;
import dev.propolis.as.internal.activity.LiveConnections;
import dev.propolis.as.internal.activity.RecentRefusals;
import dev.propolis.as.internal.policy.AttributeStore;
import dev.propolis.as.internal.policy.Clients;
import dev.propolis.as.internal.policy.Directory;
import dev.propolis.as.internal.policy.DirectoryStore;
import dev.propolis.as.internal.policy.Rules;
import dev.propolis.as.internal.policy.Subjects;
import dev.propolis.as.internal.secrets.IssuedSecret;
import java.time.Clock;
import java.util.List;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.servlet.View;

/** The list of clients, and each one's page. */
@ConsoleController
@RequestMapping(ClientPages.PATH)
record ClientPages(
    Clients clients,
    Listings listings,
    Directory directory,
    DirectoryStore subjects,
    AttributeStore attributes,
    Rules rules,
    Notices notices,
    Receipts receipts,
    LiveConnections connections,
    RecentRefusals refusals,
    Clock clock) {
  static final String PATH = "/console/clients";

  private static final String ROWS_SHOWN = "5";
  static final String SECRET_ADVICE =
      "The client logs in with these. Its file has them, and all else that it needs.";

  record Listed(Listings.ClientRow client, List<Subject> holders) {}

  @GetMapping
  Page list(@RequestAttribute Form form) {
    String search = form.text("search");
    Listings.Show show =
        switch (form.text("show")) {
          case "active" -> Listings.Show.ACTIVE;
          case "suspended" -> Listings.Show.SUSPENDED;
          case "retired" -> Listings.Show.RETIRED;
          case "revoked" -> Listings.Show.REVOKED;
          default -> Listings.Show.ALL;
        };
    Paging<Listings.ClientRow> rows =
        Paging.of(
            form,
            PATH,
            listings.countClients(search, show),
            offset -> listings.clients(search, show, offset));
    return new Page("clients", "Clients")
        .listing(
            form, rows.map(row -> new Listed(row, subjects.holdersOf(Subject.client(row.name())))));
  }

  @PostMapping
  View add(@RequestAttribute Form form) {
    return receipts.attempt(
        form,
        () -> list(form),
        () -> {
          String name = form.clientName("name");
          IssuedSecret secret =
              clients.register(name, form.lines("publish"), form.lines("subscribe"));
          return credentials("Added the client " + name, SECRET_ADVICE, name, secret.forAnswer());
        });
  }

  @GetMapping("/{name}")
  Page show(@AuthenticationPrincipal Person person, @PathVariable String name) {
    Subject subject = Subject.client(name);
    Choice own = new Choice(name, "");
    return new Page("client", "Client " + name)
        .in("clients")
        .with("client", listings.client(name))
        .with("subject", subject)
        .with("holders", subjects.holdersOf(subject))
        .with("attributes", attributes.of(name))
        .with("rules", rules.list(person.authority(), subject))
        .with("connections", connections.page(own, "", ROWS_SHOWN).connections())
        .with("refusals", refusals.page(own, "", "", ROWS_SHOWN).refusals())
        .with("now", clock.instant());
  }

  @PostMapping("/{name}/secret")
  View resetSecret(@PathVariable String name, @RequestAttribute Form form) {
    subjects.require(Subject.client(name));
    if (!form.isConfirmed()) {
      return form.askToConfirm(
          "Reset the secret of " + name,
          "Its secret or key and all its tokens end. It cannot connect until it has the new secret.",
          pathOf(name));
    }
    return receipts.once(
        form,
        () -> {
          NewSecret reset = clients.resetSecret(name);
          return credentials(
              "Reset the secret of " + name,
              SECRET_ADVICE + new Wording().olderGrants(reset.change().olderGrantsExpireAt()),
              name,
              reset.secret());
        });
  }

  @PostMapping("/{name}/attributes")
  View setAttribute(
      @AuthenticationPrincipal Person person,
      @PathVariable String name,
      @RequestAttribute Form form) {
    return form.attempt(
        () -> show(person, name),
        () ->
            notices.done(
                "Set the attribute.",
                directory
                    .setAttribute(Subject.client(name), form.text("attribute"), form.text("value"))
                    .olderGrantsExpireAt(),
                pathOf(name)));
  }

  @PostMapping("/{name}/attributes/remove")
  View removeAttribute(@PathVariable String name, @RequestAttribute Form form) {
    String attribute = form.text("attribute");
    if (!form.isConfirmed()) {
      return form.askToConfirm(
          "Remove the attribute " + attribute,
          "Allow rules that name it will grant "
              + name
              + " nothing, and deny rules will deny every value.",
          pathOf(name));
    }
    return notices.done(
        "Removed the attribute.",
        directory.removeAttribute(Subject.client(name), attribute).olderGrantsExpireAt(),
        pathOf(name));
  }

  @PostMapping("/{name}/memberships")
  View join(
      @AuthenticationPrincipal Person person,
      @PathVariable String name,
      @RequestAttribute Form form) {
    return form.attempt(
        () -> show(person, name),
        () -> {
          Subject holder = Subjects.fromRoute(form.text("holder_kind"), form.text("holder"));
          return notices.done(
              "Added it to the " + holder + ".",
              directory.addMember(holder, Subject.client(name)).olderGrantsExpireAt(),
              pathOf(name));
        });
  }

  static String pathOf(String name) {
    return new Wording().linkTo(Subject.client(name));
  }

  static Shown credentials(String title, String advice, String name, Secret secret) {
    return Shown.of(
            title,
            advice,
            List.of(
                Shown.Field.of("client.id", name),
                Shown.Field.of("client.secret", secret.reveal())),
            pathOf(name))
        .inFile(name);
  }
}

package dev.propolis.as.internal.console;

import dev.propolis.adminapi.internal.Subject;
import dev.propolis.as.internal.policy.Clients;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.servlet.View;

/** Revoking and retiring clients, and the list of those that are. */
@ConsoleController
@RequestMapping(RevocationPages.PATH)
record RevocationPages(Clients clients, Listings listings, Notices notices) {
  static final String PATH = "/console/revocation";

  @GetMapping
  Page list(@RequestAttribute Form form) {
    String search = form.text("search");
    int total = listings.countClients(search, Listings.Show.ENDED);
    return new Page("revocation", "Revocation")
        .listing(
            form,
            Paging.of(
                form,
                PATH,
                total,
                offset -> listings.clients(search, Listings.Show.ENDED, offset)));
  }

  @PostMapping("/retire")
  View retire(@RequestAttribute Form form) {
    String name = listings.client(form.text("client")).name();
    if (!form.isConfirmed()) {
      return form.askToConfirm(
          "Retire " + name,
          "Brokers disconnect it, and it gets no further token. What it had sent is still delivered. This cannot be undone, and the name can never be used again.",
          new Wording().linkTo(Subject.client(name)));
    }
    return notices.done("Retired " + name + ".", clients.retire(name), PATH);
  }

  @PostMapping
  View revoke(@RequestAttribute Form form) {
    return form.attempt(
        () -> list(form),
        () -> {
          String name = listings.client(form.text("client")).name();
          if (!form.isConfirmed()) {
            return form.askToConfirm(
                "Revoke " + name,
                "Brokers disconnect it, and it gets no further token. What it had sent is withheld. This cannot be undone, and the name can never be used again.",
                new Wording().linkTo(Subject.client(name)));
          }
          return notices.done("Revoked " + name + ".", clients.revoke(name), PATH);
        });
  }
}
